/* SPDX-License-Identifier: MIT */
/* Writing findings, notes and passes to the log. */
#ifndef TRACER_RECORD_H
#define TRACER_RECORD_H

#include "site.h"
#include "trace/judge.h"

/* Say which memory @record is about. Steps of its history that it has already are kept. */
void record_allocation(struct pp_trace_record *record, const struct pp_allocation *allocation);
void record_share(struct pp_trace_record *record, const struct pp_share *share);

/* Say in which @call it arose: at its stack if it has one, and otherwise here. */
void record_call(struct pp_trace_record *record, const char *call);

/* Both do record_call(). The first adds @record to the log, and the second holds it in @doubt. */
void log_record(struct pp_trace_record *record, const char *call);
void log_doubt(struct pp_trace_record *record, const char *call, uint32_t *doubt);

void log_finding(const struct pp_finding *finding, const char *call,
		 const struct pp_allocation *allocation);

#endif
