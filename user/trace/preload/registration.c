// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "base/dmabuf.h"
#include "confirm.h"
#include "exports.h"
#include "gpu.h"
#include "imports.h"
#include "interpose.h"
#include "memory.h"
#include "record.h"
#include "refusals.h"
#include "regions.h"
#include "registration.h"
#include "shares.h"

/* The claim has a pointer, which lies in the allocation. */
static struct pp_facts judge_pointer(struct attempt *attempt, struct pp_registration *seen)
{
	struct pp_finding *finding = &attempt->record.finding, proved, note;
	struct pp_runtime runtime = gpu_runtime();
	struct pp_allocation victim;
	const char *unconfirmed;
	struct pp_facts facts;

	seen->claim.context = seen->allocation.interval.owner;
	seen->given = exports_get(seen->inode);
	seen->own = exports_get(seen->allocation.inode);
	facts = pp_trace_facts(seen, &runtime);
	if (memory_get(pp_trace_reached(seen, &facts), &victim))
		pp_trace_add_victim(seen, &victim, &facts);
	pp_claim_judge(&seen->claim, &facts, finding);
	if (!pp_trace_judge_compression(seen, gpu_compression(seen->allocation.device), &note))
		log_finding(&note, attempt->call, &seen->allocation);
	if (!trace_log->confirm)
		return facts;

	/* Where content decides, it overrules what was derived. */
	unconfirmed = confirm_claim(&seen->claim, attempt->nic_attaches ? attempt->nic : "", &facts,
				    &proved);
	if (unconfirmed) {
		pp_trace_note(&note, "not confirmed: %s", unconfirmed);
		log_finding(&note, attempt->call, &seen->allocation);
	} else {
		*finding = proved;
	}
	return facts;
}

/* The memory has been asked for by its pointer, so no other registration can be meant for it. */
static void reach_by_pointer(const struct pp_use *use, const struct pp_allocation *allocation)
{
	struct pp_share *share = shares_get(allocation->ticket);

	if (share)
		shares_reach(share, PP_USE_REGISTRATION);
	if (!share || use->length > allocation->interval.length)
		shares_reach_all(use);
}

static bool lies_within(uint64_t at, uint64_t length, uint64_t start, uint64_t size)
{
	return pp_within(at, start, size) && length <= size - (at - start);
}

/* The offset is right by definition, since it is what chose @hit. The rest may still be wrong. */
static struct pp_facts judge_hit(struct attempt *attempt, struct pp_registration *seen,
				 const struct pp_share *hit)
{
	struct pp_facts facts = { .length = hit->length,
				  .dmabuf_size = seen->dmabuf_size,
				  .evidence = PEERPROBE_EVIDENCE_DERIVED,
				  .true_offset = attempt->offset };

	record_share(&attempt->record, hit);
	if (memory_get(hit->pointer, &seen->allocation) &&
	    seen->allocation.serial == hit->ticket.serial) {
		attempt->region.address = hit->pointer - hit->start.value + attempt->offset;
		seen->claim.pointer = (void *)attempt->region.address;
		if (lies_within(attempt->offset, attempt->length, hit->start.value, hit->length))
			return judge_pointer(attempt, seen);
	} else {
		seen->allocation = (struct pp_allocation){};
		if (lies_within(attempt->offset, attempt->length, hit->start.value, hit->length))
			attempt->region.share = hit->ticket;
	}
	pp_claim_judge(&seen->claim, &facts, &attempt->record.finding);
	return facts;
}

/* The iova is no live pointer, so the exports must tell. Returns false if they do not. */
static bool judge_aim(struct attempt *attempt, struct pp_registration *seen,
		      const struct pp_use *use, struct pp_facts *facts)
{
	struct pp_aim aim = shares_judge_use(use, attempt->call, &attempt->record);

	*facts = (struct pp_facts){ .dmabuf_size = seen->dmabuf_size };
	attempt->has_missed = aim.meant;
	if (aim.meant) {
		record_share(&attempt->record, aim.meant);
	} else if (aim.hit) {
		*facts = judge_hit(attempt, seen, aim.hit);
	} else if (aim.freed && aim.freed->pid == use->pid &&
		   lies_within(attempt->iova, attempt->length, aim.freed->pointer,
			       aim.freed->length)) {
		pp_found_fault(&attempt->record.finding, PP_STALE_HANDLE,
			       "the memory at the iova has been freed, and fd %d was its dma-buf",
			       attempt->fd);
		record_share(&attempt->record, aim.freed);
	} else {
		return false;
	}
	return true;
}

static void begin_dmabuf(struct attempt *attempt)
{
	struct pp_region *region = &attempt->region;
	struct pp_registration seen = {
		.claim = { .pointer = (void *)attempt->iova,
			   .length = attempt->length,
			   .fd = attempt->fd,
			   .flags = attempt->has_iova ? PEERPROBE_CLAIM_IOVA : 0,
			   .offset = attempt->offset,
			   .iova = attempt->iova },
	};
	struct pp_use use = { PP_USE_REGISTRATION, 0,
			      attempt->offset,	   attempt->length,
			      region->site.pid,	   .thread = gettid() };
	unsigned int counters;
	struct pp_facts facts;

	seen.inode = pp_dmabuf_identify(attempt->fd, &seen.dmabuf_size);
	use.inode = seen.inode;
	region->inode = seen.inode;
	attempt->record.fd = pp_known(attempt->fd);
	attempt->record.pointer = attempt->iova;
	attempt->is_ours = attempt->has_iova && memory_get(attempt->iova, &seen.allocation);
	if (attempt->is_ours) {
		region->address = attempt->iova;
		facts = judge_pointer(attempt, &seen);
		reach_by_pointer(&use, &seen.allocation);
	} else {
		attempt->is_ours = judge_aim(attempt, &seen, &use, &facts);
	}
	region->allocation = seen.allocation;

	counters = pp_trace_conclude(&seen.claim, attempt->is_ours ? &facts : NULL,
				     &attempt->record);
	for (int counter = 0; counter < PP_COUNTERS; counter++)
		if (counters & 1 << counter)
			pp_trace_count(trace_log, counter);
}

static void begin(struct attempt *attempt)
{
	struct pp_trace_record *record = &attempt->record;
	struct pp_region *region = &attempt->region;
	struct pp_allocation *allocation = &region->allocation;

	*region = (struct pp_region){ .made = pp_trace_tick(trace_log),
				      .site = site_here(attempt->call),
				      .nic = pp_trace_add_nic(trace_log, attempt->nic),
				      .iova = attempt->iova,
				      .length = attempt->length,
				      .offset = attempt->offset,
				      .fd = attempt->fd };
	record->stack = region->site.stack;
	record->nic = region->nic;
	record->iova = (struct pp_optional){ attempt->has_iova, (int64_t)attempt->iova };
	record->length = pp_known(attempt->length);

	if (!attempt->by_address)
		begin_dmabuf(attempt);
	else if (memory_get((uintptr_t)attempt->address, allocation))
		region->address = (uintptr_t)attempt->address;
	if (!allocation->serial)
		return;
	record_allocation(record, allocation);
	record->history.steps[PP_STEP_REGISTERED] = (struct pp_site){};
	region->object_id = gpu_object_id(allocation->interval.owner, allocation->interval.start);
	imports_judge_use(allocation, region->address, attempt->call);
}

void registration_begin(struct attempt *attempt)
{
	/* UCX and libfabric ask with fd -1 whether the NIC takes dma-bufs at all. */
	attempt->watched = trace_log && !inside_tracer && attempt->length &&
			   (attempt->by_address || attempt->fd >= 0);
	if (!attempt->watched)
		return;
	inside_tracer = true;
	UNNOTICED(begin(attempt));
	/* So that it stands if the call never returns. */
	if (attempt->record.finding.verdict)
		UNNOTICED(log_doubt(&attempt->record, attempt->call, &attempt->doubt));
}

/* The verdict goes to the log again, now that the call's result can be added. */
static void log_verdict(struct attempt *attempt)
{
	pp_trace_settle(trace_log, &attempt->doubt, PP_PASS);
	log_record(&attempt->record, attempt->call);
}

static void accepted(struct attempt *attempt)
{
	struct pp_region *region = &attempt->region;

	if (!attempt->by_address && !attempt->has_missed)
		log_verdict(attempt);
	if (attempt->by_address &&
	    !pp_trace_judge_plain_registration(&region->allocation, &attempt->record.finding))
		log_record(&attempt->record, attempt->call);
	if (region->inode && region->nic)
		trace_log->nics[region->nic - 1].takes_dmabufs = true;
	refusals_note_accepted(region);
	if (attempt->on_demand)
		region->address = 0;
	regions_add(region);
}

void registration_accepted(struct attempt *attempt, const void *handle, const uint64_t *keys)
{
	if (!attempt->watched)
		return;
	attempt->region.interval = (struct pp_interval){ (uintptr_t)handle, 1 };
	for (size_t i = 0; keys && i < ARRAY_SIZE(attempt->region.keys); i++)
		attempt->region.keys[i] = keys[i];
	UNNOTICED(accepted(attempt));
	inside_tracer = false;
}

static void refused_address(struct attempt *attempt)
{
	struct pp_trace_record *record = &attempt->record;

	if (attempt->region.address) {
		pp_trace_count(trace_log, PP_COUNT_REFUSED);
		pp_trace_explain_plain_refusal(record->error, record->memory, &record->finding);
		refusals_add(&attempt->region, record, attempt->call);
	} else {
		refusals_add_view((uintptr_t)attempt->address, record, attempt->call);
	}
}

static void refused_dmabuf(struct attempt *attempt, bool nic_lacks_dmabufs)
{
	struct pp_trace_record *record = &attempt->record;

	pp_trace_count(trace_log, PP_COUNT_REFUSED);
	if (record->finding.verdict)
		log_verdict(attempt);
	/* A wrong claim explains the refusal, or has to be mended first. */
	if (record->finding.verdict == PP_FAIL || attempt->has_missed)
		return;
	pp_trace_explain_refusal(record->error, nic_lacks_dmabufs, &record->finding);
	if (!attempt->is_ours)
		record->finding.verdict = PP_SKIP;
	refusals_add(&attempt->region, record, attempt->call);
}

void registration_refused(struct attempt *attempt, int error, bool nic_lacks_dmabufs)
{
	if (!attempt->watched)
		return;
	attempt->record.error = error;
	if (attempt->by_address)
		UNNOTICED(refused_address(attempt));
	else
		UNNOTICED(refused_dmabuf(attempt, nic_lacks_dmabufs));
	inside_tracer = false;
}

void registration_end(const void *handle)
{
	if (trace_log && !inside_tracer)
		UNNOTICED(regions_remove(handle));
}
