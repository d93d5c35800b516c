/* SPDX-License-Identifier: GPL-2.0 */
/* The newest kernel's API, on older kernels. No other file knows that kernels differ. */
#ifndef PEERPROBE_COMPAT_H
#define PEERPROBE_COMPAT_H

#include <linux/dma-buf.h>
#include <linux/mm.h>
#include <linux/module.h>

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
#else
#define DMA_BUF_NOTIFIES_MOVES IS_ENABLED(CONFIG_DMABUF_MOVE_NOTIFY)
#define invalidate_mappings move_notify
#define dma_buf_invalidate_mappings dma_buf_move_notify
#endif

#endif
