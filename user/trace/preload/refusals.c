// SPDX-License-Identifier: MIT
#include "memory.h"
#include "record.h"
#include "refusals.h"
#include "views.h"

/*
 * A library may ask whether a peer-memory driver is there, with memory that it never uses.
 * That it was only asking shows when it goes on to register dma-bufs.
 */
static uint32_t probe;

void refusals_add(const struct pp_region *region, struct pp_trace_record *record, const char *call)
{
	struct pp_allocation *allocation;

	record_call(record, call);
	allocation = memory_lock(&region->allocation);
	if (allocation &&
	    pp_within(region->address, allocation->accepted.start, allocation->accepted.length)) {
		record->finding.verdict = PP_SKIP;
		allocation = NULL;
	}
	if (allocation) {
		/* The first refusal stands for the others, unless a dma-buf follows an address. */
		if (allocation->refusal.by_address && region->inode)
			pp_trace_settle(trace_log, &allocation->refusal.doubt, PP_PASS);
		if (!allocation->refusal.doubt)
			allocation->refusal = (struct pp_refusal){ 0, region->address,
								   !region->inode };
		pp_trace_doubt(trace_log, &allocation->refusal.doubt, record);
	}
	pp_registry_unlock(&allocations);
	if (!allocation)
		pp_trace_log_add(trace_log, record);
}

void refusals_add_view(uint64_t address, struct pp_trace_record *record, const char *call)
{
	uint64_t inode = trace_log->ledger.hand ? views_find(address) : 0;
	struct pp_share *share = NULL, *found = NULL;

	while (inode && (share = pp_ledger_next(&trace_log->ledger, inode, share)))
		if (!share->freed &&
		    (!found || pp_within(address, share->view, share->view_length)))
			found = share;
	if (!found)
		return;
	pp_trace_explain_plain_refusal(record->error, PEERPROBE_MEMORY_UNKNOWN, &record->finding);
	if (found->reached[PP_USE_REGISTRATION])
		record->finding.verdict = PP_SKIP;
	record_share(record, found);
	found->misses[PP_USE_REGISTRATION] = PP_MISS_LIKELY;
	log_doubt(record, call, &found->doubts[PP_USE_REGISTRATION]);
}

void refusals_note_accepted(const struct pp_region *region)
{
	const struct pp_interval range = { region->address, region->length };
	struct pp_interval rest = range;
	struct pp_allocation *allocation;

	if (region->inode)
		pp_trace_settle(trace_log, &probe, PP_PASS);
	if (!region->address)
		return;
	pp_registry_lock(&allocations, 0);
	while ((allocation = pp_registry_next(&allocations, &rest))) {
		struct pp_refusal *refusal = &allocation->refusal;

		memory_vouch_for(allocation);
		allocation->accepted = range;
		allocation->history.steps[PP_STEP_REGISTERED] = region->site;
		if (pp_within(refusal->address, range.start, range.length))
			pp_trace_settle(trace_log, &refusal->doubt,
					refusal->by_address ? PP_PASS : PP_SKIP);
	}
	pp_registry_unlock(&allocations);
}

void refusals_note_freed(struct pp_allocation *allocation)
{
	struct pp_refusal *refusal = &allocation->refusal;

	if (!refusal->doubt)
		return;
	if (refusal->by_address && !allocation->touched && !allocation->inode)
		refusal->doubt = __atomic_exchange_n(&probe, refusal->doubt, __ATOMIC_ACQ_REL);
	pp_trace_settle(trace_log, &refusal->doubt, PP_FAIL);
}

void refusals_forget_all(void)
{
	probe = 0;
}
