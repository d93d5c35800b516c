/* SPDX-License-Identifier: MIT */
#ifndef PP_PEER_ROUTE_H
#define PP_PEER_ROUTE_H

#include "judge/route.h"

/* Gather what the judgements of a route need. */
struct pp_route pp_route_between(const struct pp_gpu_info *gpu, struct peerprobe_peer *peer);

#endif
