// SPDX-License-Identifier: MIT
#include <signal.h>

#include "exports.h"
#include "fds.h"
#include "site.h"
#include "views.h"

/* After this many dma-bufs have been freed or received, those that nothing holds are forgotten. */
#define SWEEP_INTERVAL 4096

static struct pp_registry exports = PP_REGISTRY(struct pp_seen_dmabuf);

struct pp_seen_dmabuf exports_get(uint64_t inode)
{
	struct pp_seen_dmabuf dmabuf = {};

	pp_registry_get(&exports, inode, &dmabuf);
	return dmabuf;
}

static struct pp_seen_dmabuf *find(uint64_t inode)
{
	static struct pp_seen_dmabuf unknown;

	return pp_registry_next(&exports, &(struct pp_interval){ inode, 1 }) ?: &unknown;
}

static void count_fd(uint64_t inode)
{
	find(inode)->holders.fds++;
}

static void count_mapping(uint64_t inode)
{
	find(inode)->holders.mappings++;
}

static void survey(void (*visit)(struct pp_seen_dmabuf *dmabuf, void *data), void *data)
{
	struct pp_interval rest = PP_EVERYTHING;
	struct pp_seen_dmabuf *dmabuf;
	struct pp_share *share = NULL;

	if (!exports.root)
		return;
	while ((dmabuf = pp_registry_next(&exports, &rest)))
		dmabuf->holders = (struct pp_holders){};
	fds_count_programs(count_fd);
	views_count(count_mapping);
	while ((share = pp_ledger_next(&trace_log->ledger, 0, share)))
		if (share->holders && !kill(share->holder, 0))
			find(share->inode)->holders.imports += share->holders;
	rest = PP_EVERYTHING;
	while ((dmabuf = pp_registry_next(&exports, &rest)))
		visit(dmabuf, data);
}

void exports_survey(void (*visit)(struct pp_seen_dmabuf *dmabuf, void *data), void *data)
{
	pp_registry_lock(&exports, 0);
	survey(visit, data);
	pp_registry_unlock(&exports);
}

static void forget_if_gone(struct pp_seen_dmabuf *dmabuf, void *unused)
{
	if (!dmabuf->allocations && !dmabuf->registrations && !dmabuf->holders.fds &&
	    !dmabuf->holders.mappings && !dmabuf->holders.imports)
		pp_registry_remove(&exports, &dmabuf->interval);
}

static void sweep_now_and_then(void)
{
	static uint64_t calls;

	if (!(++calls % SWEEP_INTERVAL))
		survey(forget_if_gone, NULL);
}

bool exports_join(uint64_t inode, uint64_t size, const struct pp_allocation *allocation,
		  uint64_t object_id)
{
	struct pp_seen_dmabuf fresh = { { inode, 1 }, size }, *dmabuf;

	dmabuf = pp_registry_lock(&exports, inode) ?: pp_registry_insert(&exports, &fresh.interval);
	if (dmabuf) {
		dmabuf->allocations++;
		dmabuf->last = *allocation;
		dmabuf->object_id = object_id;
		dmabuf->imported |= allocation->imported;
	}
	pp_registry_unlock(&exports);
	return dmabuf;
}

void exports_leave(uint64_t inode, const struct pp_allocation *freed)
{
	struct pp_seen_dmabuf *dmabuf = pp_registry_lock(&exports, inode);

	if (dmabuf && dmabuf->allocations && !--dmabuf->allocations) {
		dmabuf->last.history.steps[PP_STEP_FREED] = freed->history.steps[PP_STEP_FREED];
		sweep_now_and_then();
	}
	pp_registry_unlock(&exports);
}

/* It counts as imported, since no id of this process's says anything about it. */
void exports_receive(const struct pp_share *share, struct pp_site site)
{
	struct pp_seen_dmabuf fresh = { { share->inode, 1 },
					share->dmabuf_size,

					.imported = true,
					.decompressed = true };
	struct pp_seen_dmabuf *dmabuf;

	fresh.last.origin.ticket = share->ticket;
	fresh.last.history.steps[PP_STEP_IMPORTED] = site;
	dmabuf = pp_registry_lock(&exports, share->inode);
	if (!dmabuf) {
		sweep_now_and_then();
		pp_registry_insert(&exports, &fresh.interval);
	} else if (!dmabuf->last.serial) {
		dmabuf->last = fresh.last;
	}
	pp_registry_unlock(&exports);
}

void exports_mark_imported(uint64_t inode)
{
	pp_registry_lock(&exports, 0);
	find(inode)->imported = true;
	pp_registry_unlock(&exports);
}

void exports_note_base(uint64_t inode, uint64_t base, bool decompressed)
{
	struct pp_seen_dmabuf *dmabuf = pp_registry_lock(&exports, inode);

	if (dmabuf) {
		dmabuf->base = base;
		dmabuf->decompressed |= decompressed;
	}
	pp_registry_unlock(&exports);
}

void exports_count_registration(uint64_t inode, int change)
{
	struct pp_seen_dmabuf *dmabuf = pp_registry_lock(&exports, inode);

	if (dmabuf && (change > 0 || dmabuf->registrations))
		dmabuf->registrations += change;
	pp_registry_unlock(&exports);
}

void exports_forget_all(void)
{
	pp_registry_abandon(&exports);
}
