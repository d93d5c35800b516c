/* SPDX-License-Identifier: MIT */
#ifndef PP_PEER_SEARCH_H
#define PP_PEER_SEARCH_H

#include "import.h"

/*
 * Have the peer look for @needle, at most half a chunk long, at any offset from *@offset to @last.
 * Returns 1 and the first such offset, 0 if there is none, or a negative errno.
 */
int pp_search(struct peerprobe_import *import, const void *needle, size_t length, uint64_t *offset,
	      uint64_t last);

#endif
