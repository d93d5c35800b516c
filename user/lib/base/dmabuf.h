/* SPDX-License-Identifier: MIT */
#ifndef PP_DMABUF_H
#define PP_DMABUF_H

#include <string.h>

#include "parse.h"

/* Fails with -EBADF or -EMEDIUMTYPE unless @fd is a dma-buf. */
int pp_dmabuf_size(int fd, uint64_t *size);

/* All fds of one dma-buf have its inode, and no other dma-buf ever does. 0 if @fd is none. */
uint64_t pp_dmabuf_inode(int fd);

/* Both at once, and with no message. @size is left alone if @fd is no dma-buf. */
uint64_t pp_dmabuf_identify(int fd, uint64_t *size);

/* Such as "udmabuf" or "i915", or "" if it cannot be read. xe's go by the name "drm". */
struct pp_text pp_dmabuf_exporter(int fd);

static inline bool pp_exporter_is_gpu(const char *exporter)
{
	return !strcmp(exporter, "drm") || !strcmp(exporter, "i915");
}

/* Should CPU access be bracketed by DMA_BUF_IOCTL_SYNC? That makes xe and amdgpu migrate. */
static inline bool pp_exporter_needs_sync(const char *exporter)
{
	return strcmp(exporter, "drm") != 0;
}

#endif
