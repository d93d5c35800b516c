/* SPDX-License-Identifier: MIT */
#ifndef PP_PEER_SEARCH_H
#define PP_PEER_SEARCH_H

#include "import.h"
#include "judge/pattern.h"

/*
 * Have the peer look for @needle, at most half a chunk long, at any offset from *@offset to @last.
 * Returns 1 and the first such offset, 0 if there is none, or a negative errno.
 */
int pp_search(struct peerprobe_import *import, const void *needle, size_t length, uint64_t *offset,
	      uint64_t last);

/*
 * Have the peer look for the start of an allocation of @size that holds @pattern: at @hint, and
 * then by samples so far apart that one must fall into it. Only one too small for that takes a
 * scan. Returns as pp_search(). The caller verifies the rest of the allocation.
 */
int pp_search_pattern(struct peerprobe_import *import, struct pp_pattern pattern, uint64_t size,
		      struct pp_optional hint, uint64_t *offset);

#endif
