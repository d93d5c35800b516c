/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_ISOLATE_H
#define PP_CHECK_ISOLATE_H

#include "collect.h"

/*
 * The runtime pools nothing while it sees several GPUs of one family. Does @report say that pool
 * offsets went untested for that?
 */
bool needs_pools_alone(json_object *report);

/* Run those sources again with their GPU alone. False if that did not come to its end. */
bool test_pools_alone(const struct check_request *request, struct recorder *recorder);

#endif
