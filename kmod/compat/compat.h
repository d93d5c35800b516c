/* SPDX-License-Identifier: GPL-2.0 */
/* The newest kernel's API, on older kernels. No other file knows that kernels differ. */
/* checkpatch: MACRO_ARG_PRECEDENCE,MACRO_ARG_UNUSED, since macros adapt parameter lists. */
#ifndef PEERPROBE_COMPAT_H
#define PEERPROBE_COMPAT_H

#include <linux/dma-buf.h>
#include <linux/dmaengine.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat/features.h"

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, unsigned long flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifdef HAVE_NAMESPACE_STRINGS
#define MODULE_IMPORT_DMA_BUF() MODULE_IMPORT_NS("DMA_BUF")
#else
#define MODULE_IMPORT_DMA_BUF() MODULE_IMPORT_NS(DMA_BUF)
#endif

#ifdef HAVE_INVALIDATE_MAPPINGS
#define DMA_BUF_NOTIFIES_MOVES true
#define DMA_BUF_INVALIDATION_IS_OPTIONAL true
#else
#define DMA_BUF_NOTIFIES_MOVES IS_ENABLED(CONFIG_DMABUF_MOVE_NOTIFY)
#define DMA_BUF_INVALIDATION_IS_OPTIONAL false
#define invalidate_mappings move_notify
#define dma_buf_invalidate_mappings dma_buf_move_notify
#endif

#ifndef HAVE_DMA_BUF_LOCKING_RULES
static inline void dma_buf_never_moves(struct dma_buf_attachment *attachment)
{
}

/*
 * An exporter without a pin operation may take the reservation when it maps, so the caller must not
 * hold it. For a dynamic importer the core maps at attach instead, and such an exporter sees no
 * difference.
 */
static inline struct dma_buf_attachment *dma_buf_attach_for_locked_use(struct dma_buf *dmabuf,
								       struct device *dev)
{
	static const struct dma_buf_attach_ops ops = { .move_notify = dma_buf_never_moves };

	return dma_buf_dynamic_attach(dmabuf, dev, dmabuf->ops->pin ? NULL : &ops, NULL);
}

#define dma_buf_attach dma_buf_attach_for_locked_use
#endif

#ifdef HAVE_CLASS_CALLBACKS_TAKE_DEVICE_ONLY
#define CLASS_CALLBACK_PARAMETERS(dev) struct device *dev
#else
#define CLASS_CALLBACK_PARAMETERS(dev) struct device *dev, struct class_interface *interface
#endif

/* Before this flag, usage statistics always had the key. */
#ifndef HAVE_GEM_OBJECT_ACTIVE
#define DRM_GEM_OBJECT_ACTIVE 0
#endif

#ifndef HAVE_NAMED_CHANNELS
#define dma_async_device_channel_register(device, chan, name) \
	dma_async_device_channel_register(device, chan)
#endif

#endif
