/* SPDX-License-Identifier: MIT */
/* Memory that a NIC has refused. That is a finding unless it is registered in another way. */
#ifndef TRACER_REFUSALS_H
#define TRACER_REFUSALS_H

#include "trace/judge.h"

/* @record explains why the NIC refused @region, whose memory is Level Zero's. */
void refusals_add(const struct pp_region *region, struct pp_trace_record *record, const char *call);
/* The NIC refused an address that is not, but that may be in a CPU mapping of a dma-buf. */
void refusals_add_view(uint64_t address, struct pp_trace_record *record, const char *call);

void refusals_note_accepted(const struct pp_region *region);
void refusals_note_freed(struct pp_allocation *allocation);
void refusals_forget_all(void);

#endif
