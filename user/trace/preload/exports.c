// SPDX-License-Identifier: MIT
#include "exports.h"
#include "fds.h"
#include "record.h"

/* Each time this many dma-bufs have been freed, those with no open fd are forgotten. */
#define SWEEP_INTERVAL 4096

static struct pp_registry exports = PP_REGISTRY(struct pp_seen_dmabuf);

struct pp_seen_dmabuf exports_get(uint64_t inode)
{
	struct pp_seen_dmabuf dmabuf = {};

	pp_registry_get(&exports, inode, &dmabuf);
	return dmabuf;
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

static void count_fd(uint64_t inode)
{
	struct pp_seen_dmabuf *dmabuf = pp_registry_next(&exports,
							 &(struct pp_interval){ inode, 1 });

	if (dmabuf)
		dmabuf->open_fds++;
}

static void sweep(void)
{
	struct pp_interval rest = PP_EVERYTHING;
	struct pp_seen_dmabuf *dmabuf;

	fds_count_programs(count_fd);
	while ((dmabuf = pp_registry_next(&exports, &rest))) {
		if (!dmabuf->allocations && !dmabuf->open_fds)
			pp_registry_remove(&exports, &dmabuf->interval);
		else
			dmabuf->open_fds = 0;
	}
}

void exports_leave(uint64_t inode)
{
	struct pp_seen_dmabuf *dmabuf = pp_registry_lock(&exports, inode);
	static uint64_t freed;

	if (dmabuf && !--dmabuf->allocations && !(++freed % SWEEP_INTERVAL))
		sweep();
	pp_registry_unlock(&exports);
}

void exports_mark_imported(uint64_t inode)
{
	struct pp_seen_dmabuf *dmabuf = pp_registry_lock(&exports, inode);

	if (dmabuf)
		dmabuf->imported = true;
	pp_registry_unlock(&exports);
}

void exports_note_compression(uint64_t inode, uint64_t base, bool decompressed)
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

void exports_report_leaks(void)
{
	struct pp_interval rest = PP_EVERYTHING;
	struct pp_seen_dmabuf *dmabuf;

	pp_registry_lock(&exports, 0);
	if (exports.root)
		fds_count_programs(count_fd);
	while ((dmabuf = pp_registry_next(&exports, &rest))) {
		struct pp_trace_record record = { .dmabuf_size = pp_known(dmabuf->size) };

		if (!pp_trace_judge_exit(dmabuf, &record.finding))
			log_record(&record, "exit", NULL, &dmabuf->last);
	}
	pp_registry_unlock(&exports);
}

void exports_forget_all(void)
{
	pp_registry_abandon(&exports);
}
