// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "record.h"

struct pp_trace_log *trace_log;

void log_record(struct pp_trace_record *record, const char *call, const void *caller,
		const struct pp_allocation *allocation)
{
	Dl_info object;

	snprintf(record->call, sizeof(record->call), "%s", call);
	if (caller && dladdr(caller, &object) && object.dli_fname)
		snprintf(record->library, sizeof(record->library), "%s",
			 basename(object.dli_fname));
	record->memory = allocation->type;
	record->size = allocation->interval.length;
	record->pointer = allocation->interval.start;
	pp_trace_log_add(trace_log, record);
}

void log_finding(const struct pp_finding *finding, const char *call, const void *caller,
		 const struct pp_allocation *allocation)
{
	log_record(&(struct pp_trace_record){ .finding = *finding }, call, caller, allocation);
}
