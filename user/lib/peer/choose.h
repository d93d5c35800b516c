/* SPDX-License-Identifier: MIT */
/*
 * Choosing a peer, its mover and its witness. An @engine is a wish: a device that it cannot drive
 * gets the best mover that can, as any device does with PP_ENGINE_NONE.
 */
#ifndef PP_CHOOSE_H
#define PP_CHOOSE_H

#include "peer.h"

const struct pp_mover *pp_choose_mover(enum pp_peer_type type, enum pp_engine engine);

/* As peerprobe_peer_open(). */
int pp_peer_open(const char *name, const char *gpu, enum pp_engine engine,
		 struct peerprobe_peer **peer);
int pp_peer_open_candidate(const struct pp_candidate *candidate, enum pp_engine engine,
			   struct peerprobe_peer **peer);

#endif
