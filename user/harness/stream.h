/* SPDX-License-Identifier: MIT */
/* Have the peer move a pattern of any length. Its staging area is a ring of lanes. */
#ifndef PP_STREAM_H
#define PP_STREAM_H

#include "judge/mismatch.h"
#include "peer/import.h"

struct pp_stream {
	struct peerprobe_import *import;
	uint64_t base; /* position + base is the dma-buf's offset; it may wrap */
	uint64_t start;
	uint64_t end;
	size_t chunk; /* at most PP_CHUNK, which 0 stands for */
};

/*
 * Compare what the peer reads with @data's pattern. The staging area holds the inverse beforehand,
 * so a byte that never arrives is seen, and @guard, which expects that, has what changed around it.
 */
int pp_stream_read(const struct pp_stream *stream, struct pp_mismatch *data,
		   struct pp_mismatch *guard);

/* Have the peer write @pattern. It goes on around the range, so that an overrun shows. */
int pp_stream_write(const struct pp_stream *stream, struct pp_pattern pattern);

/* The lanes for each of @peers that move up to @size bytes, and share 80 MiB of staging. */
unsigned int pp_stream_lanes(uint64_t size, size_t peers);

#endif
