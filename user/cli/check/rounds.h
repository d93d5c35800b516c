/* SPDX-License-Identifier: MIT */
/* In the runner: the cases or the sweep, once or as a soak, and under any load. */
#ifndef PP_CHECK_ROUNDS_H
#define PP_CHECK_ROUNDS_H

#include "harness/load.h"
#include "request.h"

/* Is given the report's "soak" after each round, and must free it. */
typedef void soak_fn(void *context, json_object *soak);

/* False if @sink stopped it, or it could not go on. @tell gets @sink's context. */
bool run_rounds(struct pp_check *check, const struct check_request *request, struct pp_load *load,
		const struct pp_sink *sink, soak_fn *tell);

#endif
