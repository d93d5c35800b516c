/* SPDX-License-Identifier: MIT */
#ifndef PP_MATRIX_H
#define PP_MATRIX_H

#include "judge/route.h"
#include "plan.h"
#include "result.h"
#include "roll.h"

/* Ends the name of the skip which says that a "pooled" source was not pooled. */
#define PP_POOL_OFFSETS "offsets"

/* Is given each result, and returns false to stop the run. */
typedef bool pp_result_fn(void *context, const struct pp_result *result);

/* One plan, on one route. */
struct pp_matrix {
	const struct pp_plan *plan;
	const struct pp_route *route;
	struct pp_workspace *workspace;
	char suffix[104]; /* of the results' names, for any route but the main one */
	pp_result_fn *record;
	void *context;
	const struct pp_roll *roll; /* or NULL */
};

/* Run the plan's cases for one source. False if it was stopped, or could not go on. */
bool pp_matrix_run(const struct pp_matrix *matrix, const struct pp_source *source);

#endif
