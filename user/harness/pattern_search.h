/* SPDX-License-Identifier: MIT */
#ifndef PP_PATTERN_SEARCH_H
#define PP_PATTERN_SEARCH_H

#include "judge/pattern.h"
#include "peer/import.h"

/*
 * Have the peer look for the start of an allocation of @size that holds @pattern. It tries @hint
 * first. Then it reads samples that are less than @size apart, so that one of them must fall inside
 * the allocation. For an allocation below a page, it scans the whole dma-buf instead.
 * Returns as pp_search(). The caller verifies the rest of the allocation.
 */
int pp_search_pattern(struct peerprobe_import *import, struct pp_pattern pattern, uint64_t size,
		      struct pp_optional hint, uint64_t *offset);

#endif
