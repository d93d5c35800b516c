/* SPDX-License-Identifier: MIT */
#ifndef PP_TRACE_REPORT_H
#define PP_TRACE_REPORT_H

#include "report/report.h"
#include "trace/log.h"

/* @status is the program's, as a shell would give it. */
json_object *pp_trace_report(const struct pp_trace_log *log, char *const *program, int status);

/* What the findings alone would make the exit status. */
enum pp_exit_status pp_trace_status(json_object *report);

#endif
