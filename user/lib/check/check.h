/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_H
#define PP_CHECK_H

#include "matrix.h"

#define PP_MAX_ROUTES 33

enum pp_engine {
	PP_ENGINE_ANY,
	PP_ENGINE_DMA,
	PP_ENGINE_CPU,
};

struct pp_check_options {
	struct pp_plan plan;
	const char *device;
	const char *peer;
	enum pp_engine engine;
};

/* The devices of one run. The first route is the main one; the rest are RDMA NICs. */
struct pp_check {
	struct pp_plan plan;
	struct pp_workspace workspace;
	struct pp_route routes[PP_MAX_ROUTES];
	size_t route_count;
	/* NICs that could not be borrowed, as one sentence. */
	char left_out[512];
};

/* -ENODEV means that the machine has no usable GPU. Call pp_check_fini() either way. */
int pp_check_init(struct pp_check *check, const struct pp_check_options *options);
void pp_check_fini(struct pp_check *check);

size_t pp_check_count_cases(const struct pp_check *check);

/* False if @record stopped it. */
bool pp_check_run(struct pp_check *check, pp_result_fn *record, void *context);

#endif
