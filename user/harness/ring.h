/* SPDX-License-Identifier: MIT */
/*
 * Overlap a device's copies with the CPU's work on their bytes.
 *
 * Chunk n goes through lane n % lanes. The caller's thread keeps the device busy with up to half of
 * the lanes at a time, while other threads, as many as it takes to keep up, check and refill the
 * rest.
 */
#ifndef PP_RING_H
#define PP_RING_H

#include "base/util.h"

#define PP_MAX_LANES 20

/**
 * struct pp_ring - one pass over some chunks
 * @chunks: How many.
 * @lanes: From 1 to PP_MAX_LANES.
 * @prepare: Optional. Fill the lane of a chunk, in any thread.
 * @move: Have the device copy @count chunks and wait for it, in the caller's thread.
 * @check: Optional. Look at the lane of a chunk that was copied, in any thread.
 */
struct pp_ring {
	uint64_t chunks;
	unsigned int lanes;
	void (*prepare)(struct pp_ring *ring, uint64_t chunk);
	int (*move)(struct pp_ring *ring, uint64_t first, size_t count);
	void (*check)(struct pp_ring *ring, uint64_t chunk);
};

/* Returns 0, or the first error of @ring's move(). */
int pp_ring_run(struct pp_ring *ring);

/* The lanes for each of @rings that take up to @chunks, and share PP_MAX_LANES. */
unsigned int pp_ring_lanes(uint64_t chunks, size_t rings);

#endif
