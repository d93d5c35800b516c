// SPDX-License-Identifier: GPL-2.0
/* Compiled once for each probe, and never linked. See features.mk. */
#include <linux/device.h>
#include <linux/dma-buf.h>
#include <linux/dmaengine.h>
#include <linux/mm.h>
#include <linux/module.h>

/* 6.2 */
#ifdef PROBE_DMA_BUF_LOCKING_RULES
static void *probe __maybe_unused = dma_buf_map_attachment_unlocked;
#endif

/* 6.3 */
#ifdef PROBE_VM_FLAGS_SET
static void *probe __maybe_unused = vm_flags_set;
#endif

/* 6.4 */
#ifdef PROBE_CLASS_CALLBACKS_TAKE_DEVICE_ONLY
static_assert(__same_type(((struct class_interface *)0)->remove_dev, void (*)(struct device *)));
#endif

/* By 6.12 */
#ifdef PROBE_NAMED_CHANNELS
static_assert(sizeof(dma_async_device_channel_register(NULL, NULL, NULL)));
#endif

/* 6.13 */
#ifdef PROBE_NAMESPACE_STRINGS
#undef MODULE_INFO
#define MODULE_INFO(tag, info) static_assert(sizeof(info) == sizeof("NAME"), #tag)
MODULE_IMPORT_NS("NAME");
#endif

/* 6.14 */
#ifdef PROBE_GEM_OBJECT_ACTIVE
#include <drm/drm_gem.h>
static_assert(DRM_GEM_OBJECT_ACTIVE);
#endif

/* 7.1 */
#ifdef PROBE_INVALIDATE_MAPPINGS
static_assert(sizeof_field(struct dma_buf_attach_ops, invalidate_mappings));
#endif
