/* SPDX-License-Identifier: MIT */
/* Does what a process holds keep growing, although it does the same work in every round? */
#ifndef PP_CREEP_H
#define PP_CREEP_H

#include "finding.h"

enum pp_resource {
	PP_RESOURCE_FDS,
	PP_RESOURCE_MAPPINGS,
	PP_RESOURCE_VRAM,
	PP_RESOURCE_MEMORY,
	PP_RESOURCE_COUNT,
};

/* VRAM and memory are in bytes. */
struct pp_usage {
	uint64_t of[PP_RESOURCE_COUNT];
};

/* The usage after a round, and after half and a quarter as many. */
struct pp_usage_trend {
	uint64_t round;
	struct pp_usage now, at_half, at_quarter;
};

/* Before this round, too little is known. */
#define PP_CREEP_ROUNDS 8

/* True unless @finding is a failure. Memory is not judged, since a heap may grow without a leak. */
bool pp_judge_creep(const struct pp_usage_trend *trend, struct pp_finding *finding);

#endif
