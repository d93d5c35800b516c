// SPDX-License-Identifier: MIT
#include "ledger.h"

/* The hand moves on regardless, so a long run of live shares keeps only some exports out. */
#define PLACES_TRIED 1024

/* An inode in a place that someone is filling. */
#define TAKEN UINT64_MAX

bool pp_share_was_reached(const struct pp_share *share)
{
	for (int type = 0; type < PP_USE_TYPES; type++)
		if (share->reached[type] || share->doubts[type])
			return true;
	return false;
}

static bool take_place(struct pp_trace_ledger *ledger, uint32_t place)
{
	uint64_t inode = __atomic_load_n(&ledger->inodes[place], __ATOMIC_ACQUIRE);
	const struct pp_share *share = &ledger->shares[place];

	if (inode == TAKEN || (inode && (!(share->freed || share->orphaned) || share->holders)))
		return false;
	return __atomic_compare_exchange_n(&ledger->inodes[place], &inode, TAKEN, false,
					   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

struct pp_share *pp_ledger_add(struct pp_trace_ledger *ledger, const struct pp_share *share)
{
	for (int i = 0; i < PLACES_TRIED; i++) {
		uint32_t place = __atomic_fetch_add(&ledger->hand, 1, __ATOMIC_RELAXED) %
				 PP_TRACE_SHARES;

		if (!take_place(ledger, place))
			continue;
		ledger->shares[place] = *share;
		ledger->shares[place].ticket.place = place;
		__atomic_store_n(&ledger->inodes[place], share->inode, __ATOMIC_RELEASE);
		return &ledger->shares[place];
	}
	return NULL;
}

struct pp_share *pp_ledger_get(struct pp_trace_ledger *ledger, struct pp_ticket ticket)
{
	struct pp_share *share = &ledger->shares[ticket.place % PP_TRACE_SHARES];

	return ticket.serial && share->ticket.serial == ticket.serial ? share : NULL;
}

struct pp_share *pp_ledger_next(struct pp_trace_ledger *ledger, uint64_t inode,
				const struct pp_share *previous)
{
	size_t used = pp_min(__atomic_load_n(&ledger->hand, __ATOMIC_RELAXED), PP_TRACE_SHARES);

	for (size_t place = previous ? previous - ledger->shares + 1 : 0; place < used; place++) {
		uint64_t found = __atomic_load_n(&ledger->inodes[place], __ATOMIC_ACQUIRE);

		if (inode ? found == inode : found && found != TAKEN)
			return &ledger->shares[place];
	}
	return NULL;
}

void pp_ledger_free(struct pp_trace_ledger *ledger, struct pp_share *share, struct pp_site site,
		    uint64_t now)
{
	share->history.steps[PP_STEP_FREED] = site;
	__atomic_store_n(&share->freed, now, __ATOMIC_RELEASE);
	__atomic_fetch_add(&ledger->changes, 1, __ATOMIC_RELEASE);
}
