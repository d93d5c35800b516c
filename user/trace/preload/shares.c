// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "exports.h"
#include "memory.h"
#include "record.h"
#include "shares.h"

struct pp_share *shares_get(struct pp_ticket ticket)
{
	return pp_ledger_get(&trace_log->ledger, ticket);
}

struct pp_ticket shares_add(const struct pp_allocation *allocation, uint64_t dmabuf_size,
			    uint64_t object_id, struct pp_optional start)
{
	struct pp_share share = { .ticket.serial = allocation->serial,
				  .inode = allocation->inode,
				  .dmabuf_size = dmabuf_size,
				  .object_id = object_id,
				  .pointer = allocation->interval.start,
				  .length = allocation->interval.length,
				  .start = start,
				  .type = allocation->type,
				  .gpu = allocation->gpu,
				  .is_mapping = allocation->physical,
				  .pid = getpid(),
				  .history = allocation->history },
			*added;
	struct pp_finding note;

	/* The memory is its first exporter's. */
	if (allocation->imported && pp_ledger_next(&trace_log->ledger, allocation->inode, NULL))
		return (struct pp_ticket){};
	added = pp_ledger_add(&trace_log->ledger, &share);
	if (added)
		return added->ticket;
	pp_trace_note(&note, "more than %d allocations are exported at once, %s", PP_TRACE_SHARES,
		      "so this one is judged only where a registration names its pointer");
	log_finding(&note, "export", allocation);
	return (struct pp_ticket){};
}

void shares_note_export(struct pp_share *share, uint64_t inside, struct pp_site site)
{
	/* An importer may not have got round to adding its offset yet. */
	for (int type = 0; type < PP_USE_TYPES; type++)
		if (share->misses[type] == PP_MISS_STRAY && type != PP_USE_IMPORT)
			pp_trace_settle(trace_log, &share->doubts[type], PP_FAIL);
	share->inside = inside;
	share->thread = gettid();
	share->history.steps[PP_STEP_EXPORTED] = site;
	share->exported = pp_trace_tick(trace_log);
}

void shares_free(struct pp_share *share, struct pp_site site)
{
	for (int type = 0; type < PP_USE_TYPES; type++)
		pp_trace_settle(trace_log, &share->doubts[type], PP_FAIL);
	pp_ledger_free(&trace_log->ledger, share, site, pp_trace_tick(trace_log));
}

void shares_reach(struct pp_share *share, enum pp_use_type type)
{
	share->reached[type] = pp_trace_tick(trace_log);
	for (int other = 0; other < PP_USE_TYPES; other++)
		if (other == (int)type || share->misses[other] == PP_MISS_WEAK)
			pp_trace_settle(trace_log, &share->doubts[other], PP_PASS);
}

void shares_reach_all(const struct pp_use *use)
{
	struct pp_share *share = NULL;

	while (use->inode && (share = pp_ledger_next(&trace_log->ledger, use->inode, share)))
		if (pp_use_reaches(use, share))
			shares_reach(share, use->type);
}

/* Could a correct program have made this miss? */
static bool is_excusable(const struct pp_use *use, const struct pp_aim *aim)
{
	const struct pp_share *meant = aim->meant;
	struct pp_allocation neighbour;

	/* The CPU's accesses, which would show an offset being added, are not seen. */
	if (use->type == PP_USE_IMPORT)
		return meant->type == PEERPROBE_MEMORY_HOST;
	/* One fd serves all of a pool, and only its owner knows what else is there. */
	return !aim->is_typical &&
	       (meant->pid != use->pid ||
		memory_get(meant->pointer - meant->start.value + use->offset, &neighbour));
}

struct pp_aim shares_judge_use(const struct pp_use *use, const char *call,
			       const struct pp_trace_record *record)
{
	struct pp_aim aim = pp_trace_aim(&trace_log->ledger, use);
	const struct pp_share *any = aim.meant ?: aim.hit ?: aim.freed;
	struct pp_trace_record miss;

	if (any && any->pid != use->pid)
		exports_receive(any, (struct pp_site){ use->pid, record->stack });
	if (aim.hit)
		shares_reach_all(use);
	if (!aim.meant)
		return aim;

	miss = *record;
	pp_trace_explain_miss(use, &aim, &miss);
	record_share(&miss, aim.meant);
	if (is_excusable(use, &aim))
		miss.finding.verdict = PP_SKIP;
	if (aim.hit)
		aim.meant->misses[use->type] = aim.is_weak ? PP_MISS_WEAK : PP_MISS_LIKELY;
	else
		aim.meant->misses[use->type] = PP_MISS_STRAY;
	log_doubt(&miss, call, &aim.meant->doubts[use->type]);
	if (miss.finding.verdict == PP_SKIP)
		aim.meant = NULL;
	return aim;
}

void shares_log_pass(const struct pp_use *use, const struct pp_share *share, const char *call,
		     struct pp_trace_record *record)
{
	record_share(record, share);
	record->claimed_offset = pp_known(use->offset);
	record->length = (struct pp_optional){ !use->by_handle, (int64_t)use->length };
	log_record(record, call);
}
