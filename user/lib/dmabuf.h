/* SPDX-License-Identifier: MIT */
#ifndef PP_DMABUF_H
#define PP_DMABUF_H

#include "util.h"

/* Fails with -EBADF or -EMEDIUMTYPE unless @fd is a dma-buf. */
int pp_dmabuf_size(int fd, uint64_t *size);

#endif
