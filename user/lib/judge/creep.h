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

#define PP_CREEP_SAMPLES 7
/* Before this round, too little is known. */
#define PP_CREEP_ROUNDS 16

/* The latest samples, oldest first, and the rounds after which they were taken. */
struct pp_usage_trend {
	struct pp_usage samples[PP_CREEP_SAMPLES];
	uint64_t rounds[PP_CREEP_SAMPLES];
};

/* Four rounds in each doubling are sampled, so the trend spans the last two thirds of any run. */
bool pp_trend_wants(uint64_t round);
void pp_trend_add(struct pp_usage_trend *trend, uint64_t round, struct pp_usage usage);

/* True unless @finding is a failure. Memory is not judged, since a heap may grow without a leak. */
bool pp_judge_creep(const struct pp_usage_trend *trend, struct pp_finding *finding);

#endif
