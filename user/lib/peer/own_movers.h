/* SPDX-License-Identifier: MIT */
/* The movers whose device attaches through its own driver, and which need no module. */
#ifndef PP_OWN_MOVERS_H
#define PP_OWN_MOVERS_H

#include "peer.h"

extern const struct pp_mover pp_rdma_mover, pp_gpu_mover;

/* The GPU behind a peer of pp_gpu_mover, or else NULL. */
const struct peerprobe_gpu *pp_peer_gpu(const struct peerprobe_peer *peer);

#endif
