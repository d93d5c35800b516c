/* SPDX-License-Identifier: MIT */
/* Where a check says what it is about to do, and what came of it. */
#ifndef PP_SINK_H
#define PP_SINK_H

#include "result.h"

/* Returns false to stop the run. */
typedef bool pp_result_fn(void *context, const struct pp_result *result);

struct pp_sink {
	pp_result_fn *record; /* is given each result */
	void *context;
	pp_result_fn *begin; /* optional: is given a case before any device works on it */
};

/* False if the case is not to run. @sink may be NULL. */
static inline bool pp_begin_case(const struct pp_sink *sink, struct pp_result *result)
{
	bool go_on = !sink || !sink->begin || sink->begin(sink->context, result);

	result->start_ns = pp_now_ns();
	return go_on;
}

static inline void pp_end_case(struct pp_result *result)
{
	result->duration_ns = pp_now_ns() - result->start_ns;
}

#endif
