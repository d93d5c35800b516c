// SPDX-License-Identifier: MIT
/*
 * An mmap(), an import, or a registration with an iova of its own names a dma-buf and an offset,
 * but no pointer. A program exports memory in order to use it, so such a use was meant for an
 * allocation that has been exported, and that no use of its type has reached since.
 */
#include "judge.h"

static bool is_awaited(const struct pp_use *use, const struct pp_share *share)
{
	return share->reached[use->type] < share->exported && (share->by_handle || !use->by_handle);
}

static uint64_t last_use(const struct pp_share *share)
{
	uint64_t last = 0;

	for (int type = 0; type < PP_USE_TYPES; type++)
		last = pp_max(last, share->reached[type]);
	return last;
}

/* Its latest export has served no purpose yet. */
static bool is_fresh(const struct pp_share *share)
{
	return last_use(share) < share->exported;
}

static uint64_t rounded(const struct pp_use *use, uint64_t offset)
{
	return use->type == PP_USE_MAPPING ? offset - offset % PP_PAGE : offset;
}

/*
 * How far into the allocation the use should start. An import is of all of it. The exported
 * pointer says nothing once it has been used, or about another thread's use.
 */
static uint64_t inside(const struct pp_use *use, const struct pp_share *share)
{
	if (use->type == PP_USE_IMPORT || !is_fresh(share) ||
	    (use->pid == share->pid && use->thread != share->thread))
		return 0;
	return share->inside;
}

/* The true offset is the sum of two numbers, and the usual mistake is to leave either out. */
static bool is_typical(const struct pp_use *use, const struct pp_share *share)
{
	return !use->offset || use->offset == rounded(use, inside(use, share)) ||
	       use->offset == rounded(use, share->start.value);
}

/* Is the range that of the allocation, but counted from the start of the dma-buf? */
static bool is_unshifted(const struct pp_use *use, const struct pp_share *share)
{
	if (!share->start.value || use->offset == (uint64_t)share->start.value)
		return false;
	if (use->offset)
		return use->offset == inside(use, share) && use->type == PP_USE_REGISTRATION;
	return use->length == share->length;
}

bool pp_use_reaches(const struct pp_use *use, const struct pp_share *share)
{
	uint64_t start = share->start.value;
	bool awaited = is_awaited(use, share);

	if (share->freed || !share->start.known || (awaited && is_unshifted(use, share)))
		return false;
	if (pp_within(start + inside(use, share), use->offset, use->length))
		return true;
	return pp_within(use->offset, start, share->length) &&
	       !(inside(use, share) && is_typical(use, share));
}

/* A handle that comes as the driver made it says by itself which memory it means. */
static bool is_intact(const struct pp_use *use, const struct pp_share *hit)
{
	return use->by_handle &&
	       (!use->handle_is_bare || (hit->handle_is_bare && hit->holder != use->pid));
}

static bool has_length_of(const struct pp_use *use, const struct pp_share *share)
{
	uint64_t length = pp_round_up(use->length, PP_PAGE);

	return use->by_handle || length == pp_round_up(share->length, PP_PAGE) ||
	       length == pp_round_up(share->length - inside(use, share), PP_PAGE);
}

/* To use memory twice is ordinary, so it takes more to say that the use was meant for @share. */
static bool outweighs(const struct pp_use *use, const struct pp_share *share,
		      const struct pp_share *hit)
{
	if (!is_fresh(share) || !is_typical(use, share) || is_intact(use, hit) ||
	    (is_fresh(hit) && is_awaited(use, hit)))
		return false;
	return share->exported > last_use(hit) ||
	       (!last_use(share) && !is_awaited(use, hit) && has_length_of(use, share));
}

static bool is_better_hit(const struct pp_use *use, const struct pp_share *share,
			  const struct pp_share *hit)
{
	if (!hit)
		return true;
	if (is_awaited(use, share) != is_awaited(use, hit))
		return is_awaited(use, share);
	return pp_within(use->offset, share->start.value, share->length);
}

static bool is_better_suspect(const struct pp_use *use, const struct pp_share *share,
			      const struct pp_share *meant)
{
	if (!meant)
		return true;
	if (is_typical(use, share) != is_typical(use, meant))
		return is_typical(use, share);
	/* Each of several mistakes is laid to another allocation. */
	if (!share->doubts[use->type] != !meant->doubts[use->type])
		return !share->doubts[use->type];
	return share->exported > meant->exported;
}

struct pp_aim pp_trace_aim(struct pp_trace_ledger *ledger, const struct pp_use *use)
{
	struct pp_share *share = NULL;
	struct pp_aim aim = {};

	while (use->inode && (share = pp_ledger_next(ledger, use->inode, share))) {
		if (pp_use_reaches(use, share) && is_better_hit(use, share, aim.hit))
			aim.hit = share;
		if (share->freed > (aim.freed ? aim.freed->freed : 0) && share->start.known &&
		    !share->only_unmapped &&
		    pp_within(use->offset, share->start.value, share->length))
			aim.freed = share;
	}
	while (use->inode && (share = pp_ledger_next(ledger, use->inode, share)))
		if (!share->freed && share->start.known && is_awaited(use, share) &&
		    !pp_use_reaches(use, share) && (!aim.hit || outweighs(use, share, aim.hit)) &&
		    is_better_suspect(use, share, aim.meant))
			aim.meant = share;
	aim.is_typical = aim.meant && is_typical(use, aim.meant);
	aim.is_weak = aim.meant && aim.hit &&
		      (is_awaited(use, aim.hit) || !has_length_of(use, aim.meant));
	return aim;
}

static const char whole_handle[] =
	"pass on all 64 bytes of the handle, or allocate with ze_external_memory_export_desc_t";

void pp_trace_explain_miss(const struct pp_use *use, const struct pp_aim *aim,
			   struct pp_trace_record *record)
{
	static const char *const uses[PP_USE_TYPES] = {
		[PP_USE_REGISTRATION] = "registration",
		[PP_USE_MAPPING] = "CPU mapping",
		[PP_USE_IMPORT] = "import",
	};
	const struct pp_share *meant = aim->meant;
	uint64_t displacement = rounded(use, inside(use, meant));
	struct peerprobe_claim claim = { .pointer = (void *)(meant->pointer + displacement),
					 .length = 1,
					 .offset = use->offset };
	struct pp_facts facts = { .base = meant->pointer,
				  .length = meant->length,
				  .is_mapping = meant->is_mapping,
				  .dmabuf_size = meant->dmabuf_size,
				  .evidence = PEERPROBE_EVIDENCE_DERIVED,
				  .true_offset = meant->start.value + displacement };

	if (pp_claim_judge(&claim, &facts, &record->finding))
		pp_found_fault(&record->finding, PP_OFFSET_DROPPED,
			       "the range ends before the exported pointer's byte");
	if (aim->hit)
		pp_add_detail(&record->finding, "that offset is in the allocation at %#" PRIx64,
			      aim->hit->pointer);
	pp_add_detail(&record->finding, "this memory was exported, and then no %s reached it",
		      uses[use->type]);
	if (use->by_handle)
		record->finding.remedy = whole_handle;
	record->claimed_offset = pp_known(use->offset);
	record->true_offset = pp_known(facts.true_offset);
	record->length = (struct pp_optional){ !use->by_handle, (int64_t)use->length };
}
