/* SPDX-License-Identifier: MIT */
/* The GPUs and NICs that a traced program used. */
#ifndef PP_CLI_TRACE_DEVICES_H
#define PP_CLI_TRACE_DEVICES_H

#include "report/json.h"
#include "trace/log.h"

void devices_put_machine(json_object *machine, const struct pp_trace_log *log);

/* Put the "gpu" and the "nic" of @record. */
void devices_put_names(json_object *item, const struct pp_trace_log *log,
		       const struct pp_trace_record *record);

#endif
