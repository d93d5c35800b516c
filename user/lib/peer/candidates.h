/* SPDX-License-Identifier: MIT */
/* The devices that could be peers. */
#ifndef PP_CANDIDATES_H
#define PP_CANDIDATES_H

#include "peer.h"

/* Channels first, then by PCI address and channel number; GPUs last. The caller frees @items. */
struct pp_candidates {
	struct pp_candidate *items;
	size_t count;
};

/* @root is the directory that stands for "/", or "". */
int pp_candidates_list(const char *root, struct pp_candidates *list);

/* Add Level Zero's cards and tiles at the end, unless they are there. This initialises it. */
int pp_candidates_add_gpus(struct pp_candidates *list);

/* Fail with -ENOENT, and a message that lists the valid names. */
int pp_unknown_peer(const struct pp_candidates *list, const char *name);

/* 0, or -EBUSY with a message that says how to recover the channel. */
int pp_need_unquarantined(const struct pp_candidate *candidate);

#endif
