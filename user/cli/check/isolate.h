/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_ISOLATE_H
#define PP_CHECK_ISOLATE_H

#include "collect.h"

/*
 * The runtime pools nothing while it sees several GPUs of one family. If @report says that pool
 * offsets went untested, run those sources again with their GPU alone, and add the results.
 */
void test_pools_alone(const struct pp_check_options *wanted, struct progress *progress,
		      json_object *report);

#endif
