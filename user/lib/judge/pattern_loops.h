/* SPDX-License-Identifier: MIT */
/* The pattern's inner loops, over whole little-endian words at any address. */
#ifndef PP_PATTERN_LOOPS_H
#define PP_PATTERN_LOOPS_H

#include "base/util.h"

#define PP_WORD sizeof(uint64_t)
/* A fill this long would only push other data out of the cache, so it may bypass it. */
#define PP_STREAMING_BYTES MIB
/* How far to read ahead. The CPU's own prefetcher stops at every page. */
#define PP_PREFETCH_BYTES 768

/* A word of the pattern, and what to add for the next. */
struct pp_sequence {
	uint64_t word;
	uint64_t step;
};

struct pp_pattern_loops {
	const char *name;
	void (*fill)(struct pp_sequence sequence, uint8_t *data, size_t words);
	/* The index of the first wrong word, or @words. */
	size_t (*check)(struct pp_sequence sequence, const uint8_t *data, size_t words);
};

/* Those that this CPU can run, starting with the portable ones. NULL past the last. */
const struct pp_pattern_loops *pp_pattern_loops_at(size_t index);

/* The fastest of them, which the first call finds by timing each. */
const struct pp_pattern_loops *pp_pattern_loops(void);

#endif
