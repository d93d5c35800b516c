/* SPDX-License-Identifier: MIT */
/*
 * A source makes buffers that have a dma-buf behind them, and reaches their bytes
 * by a path that does not go through the peer's mapping.
 */
#ifndef PP_SOURCE_H
#define PP_SOURCE_H

#include "pattern.h"

#define PP_SCRATCH_SIZE (4 * MIB)

/* What all buffers of a run share. */
struct pp_workspace {
	struct peerprobe_gpu *gpu;
	uint8_t *scratch; /* PP_SCRATCH_SIZE bytes that both the CPU and the GPU reach */
};

struct pp_buffer {
	const struct pp_source *source;
	struct pp_workspace *workspace;
	uint8_t *pointer;
	uint64_t size;
	struct pp_pattern pattern; /* what its owner last wrote */
};

/* All return 0, or a negative errno with a message. */
struct pp_source_ops {
	/* Set the pointer, given the rest. */
	int (*alloc)(struct pp_buffer *buffer);
	void (*free)(struct pp_buffer *buffer);
	/* As peerprobe_query(), for the byte at @position. */
	int (*locate)(struct pp_buffer *buffer, uint64_t position,
		      struct peerprobe_location *location);
	/* From and to the start of the workspace's scratch. */
	int (*store)(struct pp_buffer *buffer, uint64_t position, size_t length);
	int (*load)(struct pp_buffer *buffer, uint64_t position, size_t length);
	int (*fill)(struct pp_buffer *buffer, uint8_t value);
};

struct pp_source {
	const char *memory;
	const char *style;
	const struct pp_source_ops *ops;
	enum peerprobe_memory type;
	unsigned int flags; /* for @ops alone */
};

/* Ends with an entry that has no name. */
extern const struct pp_source pp_sources[];

extern const struct pp_source_ops pp_level_zero_ops;

/* Have the owner write @pattern over the whole buffer. */
int pp_buffer_write(struct pp_buffer *buffer, struct pp_pattern pattern);

#endif
