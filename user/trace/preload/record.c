// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/rank.h"
#include "record.h"

static void add_history(struct pp_trace_record *record, const struct pp_history *history)
{
	for (int step = 0; step < PP_STEPS; step++)
		if (!record->history.steps[step].pid)
			record->history.steps[step] = history->steps[step];
}

void record_allocation(struct pp_trace_record *record, const struct pp_allocation *allocation)
{
	const struct pp_share *origin = pp_ledger_get(&trace_log->ledger,
						      allocation->origin.ticket);

	record->memory = allocation->type;
	record->size = allocation->interval.length;
	record->pointer = allocation->interval.start;
	record->gpu = allocation->gpu;
	add_history(record, &allocation->history);
	if (origin)
		add_history(record, &origin->history);
}

void record_share(struct pp_trace_record *record, const struct pp_share *share)
{
	record->memory = share->type;
	record->size = share->length;
	record->pointer = share->pointer;
	record->gpu = share->gpu;
	record->dmabuf_size = pp_known(share->dmabuf_size);
	add_history(record, &share->history);
}

void record_call(struct pp_trace_record *record, const char *call)
{
	const struct pp_trace_sites *sites = &trace_log->sites;
	uint64_t object = 0;

	record->pid = getpid();
	record->rank = pp_rank();
	snprintf(record->call, sizeof(record->call), "%s", call);
	record->stack = record->stack ?: site_of_finding(call).stack;
	if (record->stack)
		object = sites->stacks[(record->stack - 1) % PP_TRACE_STACKS].frames[0].object;
	if (object)
		snprintf(record->library, sizeof(record->library), "%s",
			 basename(sites->objects[(object - 1) % PP_TRACE_OBJECTS].path));
}

void log_record(struct pp_trace_record *record, const char *call)
{
	record_call(record, call);
	pp_trace_log_add(trace_log, record);
}

void log_doubt(struct pp_trace_record *record, const char *call, uint32_t *doubt)
{
	record_call(record, call);
	pp_trace_doubt(trace_log, doubt, record);
}

void log_finding(const struct pp_finding *finding, const char *call,
		 const struct pp_allocation *allocation)
{
	struct pp_trace_record record = { .finding = *finding };

	record_allocation(&record, allocation);
	log_record(&record, call);
}
