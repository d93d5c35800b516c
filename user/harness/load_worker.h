/* SPDX-License-Identifier: MIT */
/* One process of a load. */
#ifndef PP_LOAD_WORKER_H
#define PP_LOAD_WORKER_H

#include "base/gpu_info.h"
#include "peer/peer.h"

enum pp_load_kind {
	PP_LOAD_GPU,
	PP_LOAD_VRAM,
	PP_LOAD_PEERS,
};

#define PP_MAX_LOAD_PEERS 4
#define PP_MAX_LOADS (PP_LOAD_PEERS + PP_MAX_LOAD_PEERS)

struct pp_load_order {
	enum pp_load_kind kind;
	struct pp_text gpu;
	struct pp_candidate peer; /* for PP_LOAD_PEERS */
	uint64_t key; /* of its data */
};

/*
 * The whole life of a worker. It answers each order with a struct pp_finding. After one that passes
 * it sends another for each step of its work, until @socket reads as ended.
 */
__attribute__((noreturn)) void pp_load_serve(int socket);

/* The most VRAM that all workers hold on @gpu. */
uint64_t pp_load_vram(const struct pp_gpu_info *gpu);

#endif
