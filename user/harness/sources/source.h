/* SPDX-License-Identifier: MIT */
/*
 * A source makes buffers that have a dma-buf behind them, and reaches their bytes
 * by a path that does not go through the peer's mapping.
 */
#ifndef PP_SOURCE_H
#define PP_SOURCE_H

#include "judge/pattern.h"

#define PP_SCRATCH_SIZE (4 * MIB)

/* What all buffers of a run share. */
struct pp_workspace {
	struct peerprobe_gpu *gpu; /* NULL on a machine without one */
	struct pp_given *given; /* in its place, memory that the user brings; or NULL */
	uint8_t *scratch; /* both the CPU and the GPU reach it */
	unsigned int lanes; /* in the scratch, of PP_SCRATCH_SIZE each */
	/* Made and ended by the sources that need them. */
	struct peerprobe_gpu *other_gpu;
	struct pp_workers *workers;
};

struct pp_buffer {
	const struct pp_source *source;
	struct pp_workspace *workspace;
	uint8_t *pointer;
	uint64_t size;
	struct pp_pattern pattern; /* what its owner last wrote */
	struct pp_pattern earlier; /* and before that */
	struct peerprobe_gpu *gpu; /* that reads and writes it: at first, the workspace's */
	void *state; /* the source's own */
};

/*
 * All return 0, or a negative errno with a message. -EOPNOTSUPP says that the machine does not
 * offer this memory; rig.c has the others that mean something.
 */
struct pp_source_ops {
	/* Set the pointer, given the rest. */
	int (*alloc)(struct pp_buffer *buffer);
	void (*free)(struct pp_buffer *buffer);
	/* As peerprobe_query(), for the byte at @position. */
	int (*locate)(struct pp_buffer *buffer, uint64_t position,
		      struct peerprobe_location *location);
	/* From and to a lane of the workspace's scratch. */
	int (*store)(struct pp_buffer *buffer, struct peerprobe_piece piece);
	int (*load)(struct pp_buffer *buffer, struct peerprobe_piece piece);

	/* The rest is optional. */
	/* In place of those two: store or load up to PP_MAX_LANES pieces, in one request. */
	int (*copy_all)(struct pp_buffer *buffer, bool store, const struct peerprobe_piece *pieces,
			size_t count);
	int (*fill)(struct pp_buffer *buffer, uint8_t value);
	/* Give the caller an fd, or -1, without the rest of what locate() does to the memory. */
	int (*export_only)(struct pp_buffer *buffer, int *fd);
	/* -ENOMEM if VRAM has no room for a buffer that would then quietly lie in system memory. */
	int (*check_room)(const struct pp_buffer *buffer);
	/* Share the buffer once more and undo that; then count its dma-buf's fds. */
	int (*cycle)(struct pp_buffer *buffer, int *fds);
	/* Before Level Zero is initialised, and at the end. Both may be called repeatedly. */
	int (*prepare)(struct pp_workspace *workspace);
	void (*finish)(struct pp_workspace *workspace);
	/* Ends with 0. If set, these sizes and fewer ranges replace the plan's defaults. */
	const uint64_t *sizes;
	bool needs_gpu;
	bool is_given; /* it takes the workspace's given memory, and so runs with no other */
	bool has_one_buffer; /* which then has no neighbours */
	bool movable; /* its VRAM may go to system memory, and come back */
};

/* When a source runs without being named. --full runs all but the last kind. */
enum pp_when {
	PP_WHEN_ALWAYS,
	PP_WHEN_NO_GPU,
	PP_WHEN_FULL,
	PP_WHEN_NAMED,
};

struct pp_source {
	const char *memory;
	const char *style;
	const struct pp_source_ops *ops;
	enum peerprobe_memory type;
	enum pp_when when;
	unsigned int flags; /* for @ops alone */
	bool is_added; /* by pp_source_add() */
};

#define PP_MAX_SOURCES 64

/* Those of sources.def, and any that were added. It ends with an entry that has no name. */
extern struct pp_source pp_sources[PP_MAX_SOURCES + 1];

/* For a source that only the command line can name. Returns its index, or a negative errno. */
int pp_source_add(struct pp_source source);

/* By "memory/style", or NULL. */
const struct pp_source *pp_source_named(const char *name);

/* checkpatch: MACRO_ARG_UNUSED,TRAILING_SEMICOLON, since this picks one column of a table. */
#define SOURCE(memory, style, ops, ...) extern const struct pp_source_ops pp_##ops##_ops;
#include "sources.def"
#undef SOURCE

/* One size that runtimes pool, and one that they do not. */
static const uint64_t pp_brief_sizes[] = { 4 * KIB, 3 * MIB, 0 };

#endif
