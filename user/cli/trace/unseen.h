/* SPDX-License-Identifier: MIT */
/* The processes that a trace has missed. */
#ifndef PP_CLI_TRACE_UNSEEN_H
#define PP_CLI_TRACE_UNSEEN_H

#include "report/json.h"
#include "trace/reach.h"

/* Let the programs in a comma-separated @list of patterns go unseen. */
int unseen_allow(const char *list);

/* How many there are now. Each cause is explained in @notes, unless that is NULL. */
uint64_t unseen_count(const struct pp_trace_owner *owner, json_object *notes);

#endif
