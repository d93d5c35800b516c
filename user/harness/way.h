/* SPDX-License-Identifier: MIT */
/* The ways in which a peer can be given a range. A case's name has its way's. */
#ifndef PP_WAY_H
#define PP_WAY_H

#include "peer/mover.h"

/* What a NIC registers for a range. */
enum pp_extent {
	PP_EXTENT_NONE, /* the case makes no registration of its own */
	PP_EXTENT_EXACT,
	PP_EXTENT_PAGES,
	PP_EXTENT_POOL, /* the whole dma-buf */
};

struct pp_way {
	const char *name;
	enum peerprobe_attach attach; /* how the module attaches, if it takes part */
	enum pp_extent extent;
	bool zero_based; /* else each byte's iova is its pointer */
	bool local_key;
	/* A variant of another way is tried at this one offset, unless offsets are named. */
	struct pp_optional only_offset;
};

/* These end with an entry that has no name. The first is by enum peerprobe_attach. */
extern const struct pp_way pp_module_ways[], pp_nic_ways[], pp_gpu_ways[];

/* By enum pp_extent. They start and end with NULL. */
extern const char *const pp_extent_names[];

/* The region to bind for @length bytes at @offset, whose first has the address @pointer. */
struct pp_region pp_way_region(const struct pp_way *way, uint64_t dmabuf_size, uint64_t offset,
			       uint64_t length, uint64_t pointer);

#endif
