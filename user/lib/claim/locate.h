/* SPDX-License-Identifier: MIT */
/* Where in a dma-buf are these bytes? They are anyone's data, so there may be several answers. */
#ifndef PP_LOCATE_H
#define PP_LOCATE_H

#include "peer/import.h"

/* Bytes as their owner sees them. */
struct pp_content {
	uint64_t length;
	/* Copy part of them, at most PP_CHUNK, by a path that is not the peer's. */
	int (*read)(void *owner, uint64_t position, void *data, size_t length);
	void *owner;
};

enum pp_sighting {
	PP_NOWHERE,
	PP_ONCE,
	PP_AMBIGUOUS,
};

/* Offsets to try before searching. */
struct pp_guesses {
	uint64_t claimed;
	struct pp_optional derived;
	bool claimed_matches; /* the answer */
};

/*
 * Distinctive content at the derived offset, and at no other guess, settles it. Otherwise search
 * the whole dma-buf. Returns an enum pp_sighting or a negative errno; @offset is the first seen.
 */
int pp_locate(struct peerprobe_import *import, const struct pp_content *content,
	      struct pp_guesses *guesses, uint64_t *offset);

#endif
