/* SPDX-License-Identifier: MIT */
/* What every result says of a transfer: what moved the bytes, and where they lay. */
#ifndef PP_EVIDENCE_H
#define PP_EVIDENCE_H

#include "util.h"

/* One for each mover, the best first. */
enum pp_engine {
	PP_ENGINE_NONE,
	PP_ENGINE_DMA,
	PP_ENGINE_RDMA,
	PP_ENGINE_GPU,
	PP_ENGINE_CPU,
	PP_ENGINE_COUNT,
};

enum pp_placement {
	PP_PLACEMENT_UNKNOWN,
	PP_PLACEMENT_VRAM,
	PP_PLACEMENT_SYSTEM,
	PP_PLACEMENT_MIXED = PP_PLACEMENT_VRAM | PP_PLACEMENT_SYSTEM,
};

/* Both start with NULL, for none or unknown. The engines end with NULL too. */
extern const char *const pp_engine_names[PP_ENGINE_COUNT + 1];
extern const char *const pp_placement_names[];

/* Does the peer device itself move the bytes? A new engine does not until it is named here. */
static inline bool pp_engine_is_device(enum pp_engine engine)
{
	return engine == PP_ENGINE_DMA || engine == PP_ENGINE_RDMA || engine == PP_ENGINE_GPU;
}

/* For bytes that were found to be right. */
static inline bool pp_is_peer_to_peer(enum pp_engine engine, enum pp_placement placement)
{
	return pp_engine_is_device(engine) && placement == PP_PLACEMENT_VRAM;
}

#endif
