/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_TRACE_RECORDS_H
#define PP_CLI_TRACE_RECORDS_H

#include "report/json.h"
#include "trace/log.h"

/* Put the findings, passes and notes of @log into @report, which has its summary by now. */
void records_put(json_object *report, const struct pp_trace_log *log);

#endif
