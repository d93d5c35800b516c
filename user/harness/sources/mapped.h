/* SPDX-License-Identifier: MIT */
/* The operations that all sources share whose owner is the CPU, through a mapping of its own. */
#ifndef PP_MAPPED_H
#define PP_MAPPED_H

#include "base/parse.h"
#include "source.h"

struct pp_mapped {
	int dmabuf;
	uint64_t length;
	bool bracket; /* CPU access with DMA_BUF_IOCTL_SYNC, which would make a GPU migrate it */
	struct pp_text gpu;
};

/* Map @fd at @offset as the buffer's memory. Takes over the dma-buf, even on failure. */
int pp_mapped_adopt(struct pp_buffer *buffer, struct pp_mapped mapped, int fd, uint64_t offset);

/* Fail, by errno, for an exporter that would not make @what. */
int pp_mapped_refused(const char *what);

void pp_mapped_free(struct pp_buffer *buffer);
int pp_mapped_locate(struct pp_buffer *buffer, uint64_t position,
		     struct peerprobe_location *location);
int pp_mapped_store(struct pp_buffer *buffer, uint64_t position, size_t length);
int pp_mapped_load(struct pp_buffer *buffer, uint64_t position, size_t length);

/* All that such a source needs but for its alloc. */
/* clang-format off */
#define PP_MAPPED_OPS               \
	.free = pp_mapped_free,     \
	.locate = pp_mapped_locate, \
	.store = pp_mapped_store,   \
	.load = pp_mapped_load
/* clang-format on */

#endif
