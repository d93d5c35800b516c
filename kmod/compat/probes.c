// SPDX-License-Identifier: GPL-2.0
/* Compiled once for each probe, and never linked. See features.mk. */
#include <linux/dma-buf.h>
#include <linux/mm.h>
#include <linux/module.h>

/* 6.3 */
#ifdef PROBE_VM_FLAGS_SET
static void *probe __maybe_unused = vm_flags_set;
#endif

/* 6.13 */
#ifdef PROBE_NAMESPACE_STRINGS
#undef MODULE_INFO
#define MODULE_INFO(tag, info) static_assert(sizeof(info) == sizeof("NAME"), #tag)
MODULE_IMPORT_NS("NAME");
#endif

/* 7.1 */
#ifdef PROBE_INVALIDATE_MAPPINGS
static_assert(sizeof_field(struct dma_buf_attach_ops, invalidate_mappings));
#endif
