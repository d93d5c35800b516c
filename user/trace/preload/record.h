/* SPDX-License-Identifier: MIT */
/* Writing findings and notes to the log. */
#ifndef TRACER_RECORD_H
#define TRACER_RECORD_H

#include "trace/judge.h"

/* NULL if this process is not being traced. */
extern struct pp_trace_log *trace_log;

/* Log @record as being about @allocation, in @call from the code at @caller, which may be NULL. */
void log_record(struct pp_trace_record *record, const char *call, const void *caller,
		const struct pp_allocation *allocation);
void log_finding(const struct pp_finding *finding, const char *call, const void *caller,
		 const struct pp_allocation *allocation);

#endif
