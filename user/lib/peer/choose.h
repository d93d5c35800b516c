/* SPDX-License-Identifier: MIT */
/*
 * Choosing a peer, its mover and its witness. PP_ENGINE_NONE stands for the best mover that can
 * drive the device. The witness is the module's table if that can be had, or else the accounting.
 */
#ifndef PP_CHOOSE_H
#define PP_CHOOSE_H

#include "peer.h"

/* NULL if @engine cannot drive such a device. */
const struct pp_mover *pp_choose_mover(enum pp_peer_type type, enum pp_engine engine);

/* As peerprobe_peer_open_engine(). */
int pp_peer_open(const char *name, const char *gpu, enum pp_engine engine,
		 struct peerprobe_peer **peer);
int pp_peer_open_candidate(const struct pp_candidate *candidate, enum pp_engine engine,
			   struct peerprobe_peer **peer);

/* Fails as pp_peer_open() would if no mover at all can exist here. It leaves Level Zero alone. */
int pp_need_some_mover(void);

#endif
