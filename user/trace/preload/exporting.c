// SPDX-License-Identifier: MIT
#include "base/dmabuf.h"
#include "exporting.h"
#include "exports.h"
#include "fds.h"
#include "gpu.h"
#include "handles.h"
#include "level_zero/handle.h"
#include "memory.h"
#include "record.h"
#include "shares.h"

struct exported {
	uint64_t inode;
	uint64_t size;
	uint64_t object_id;
	struct pp_optional start;
	struct pp_site site;
};

/* A pool is searched once, and its base then serves for all that lie in it. */
static struct pp_optional find_start(const struct pp_allocation *allocation,
				     const struct exported *export)
{
	struct pp_seen_dmabuf dmabuf = exports_get(export->inode);
	struct pp_runtime runtime = gpu_runtime();
	uint64_t start = allocation->interval.start - dmabuf.base;
	bool known = dmabuf.base && dmabuf.object_id == export->object_id && start < export->size &&
		     !allocation->physical;

	known = known || pp_trace_find_start(allocation, export->size, &runtime, &start);
	return (struct pp_optional){ known, (int64_t)start };
}

/* Trust the first export only: later, the fd's number may have been reused. */
static void join(struct pp_allocation *allocation, const struct exported *export)
{
	allocation->history.steps[PP_STEP_EXPORTED] = export->site;
	if (export->inode && !allocation->inode &&
	    exports_join(export->inode, export->size, allocation, export->object_id))
		allocation->inode = export->inode;
}

static void publish(struct pp_allocation *allocation, const struct exported *export)
{
	if (allocation->inode && allocation->inode == export->inode && !allocation->ticket.serial)
		allocation->ticket = shares_add(allocation, export->size, export->object_id,
						export->start);
}

/* The dma-buf of a mapping lives as long as its physical object. */
static void join_physical(const struct pp_allocation *mapping, const struct exported *export)
{
	struct physical *physical = pp_registry_lock(&physicals, (uintptr_t)mapping->physical);

	if (physical)
		join(&physical->memory, export);
	pp_registry_unlock(&physicals);
}

/* An IPC handle decompresses its dma-buf. An export asks for the handle of the first byte. */
static void note_base(const struct pp_allocation *allocation, const struct exported *export,
		      bool by_handle)
{
	uint64_t base = export->start.known ? allocation->interval.start - export->start.value : 0;
	struct pp_allocation first;

	exports_note_base(allocation->inode, base, by_handle || memory_get(base, &first));
}

static void follow(const struct pp_event *event, struct pp_allocation *copy,
		   struct exported *export)
{
	uint64_t inside = (uintptr_t)event->pointer - copy->interval.start;
	struct pp_share *share = shares_get(copy->ticket);
	struct pp_allocation *allocation;
	struct pp_finding note;

	export->site = site_here(event->call);
	export->object_id = event->object_id ?:
				    gpu_object_id(copy->interval.owner, copy->interval.start);
	export->start = share ? share->start : find_start(copy, export);
	if (copy->physical)
		join_physical(copy, export);

	allocation = memory_lock(copy);
	if (allocation) {
		join(allocation, export);
		publish(allocation, export);
		share = shares_get(allocation->ticket);
		if (event->handle)
			allocation->handle_key = handles_note_made(event->handle, share);
		*copy = *allocation;
	}
	pp_registry_unlock(&allocations);

	if (copy->inode)
		note_base(copy, export, event->handle);
	if (!event->handle)
		handles_note_recalled(event->fd, export->start.value);
	if (share)
		shares_note_export(share, inside, export->site);
	if (share && event->handle &&
	    !pp_trace_judge_handle(share, pp_ze_handle_offset(event->handle), &note))
		log_finding(&note, event->call, copy);
}

void exporting_allocation(const struct pp_event *event)
{
	struct pp_trace_record record = { .fd = pp_known(event->fd) };
	struct pp_allocation copy = {};
	struct exported export = {};

	pp_trace_count(trace_log, PP_COUNT_EXPORTS);
	export.inode = pp_dmabuf_identify(event->fd, &export.size);
	if (!event->part && memory_get((uintptr_t)event->pointer, &copy) && export.inode)
		follow(event, &copy, &export);

	if (pp_trace_judge_export(&copy, event->fd, export.inode, &record.finding)) {
		fds_hold(event->fd, export.inode);
	} else if (fds_hold(event->fd, WRONGLY_CLOSED)) {
		record_allocation(&record, &copy);
		log_record(&record, "export");
	}
}

void exporting_physical(const struct pp_event *event)
{
	struct exported export = { .start = pp_known(0), .site = site_here(event->call) };
	struct physical *physical;
	struct pp_share *share = NULL;

	pp_trace_count(trace_log, PP_COUNT_EXPORTS);
	export.inode = pp_dmabuf_identify(event->fd, &export.size);
	fds_exempt(event->fd, 0);
	physical = pp_registry_lock(&physicals, (uintptr_t)event->physical);
	if (physical) {
		join(&physical->memory, &export);
		publish(&physical->memory, &export);
		share = shares_get(physical->memory.ticket);
	}
	pp_registry_unlock(&physicals);
	if (share)
		shares_note_export(share, 0, export.site);
}

void exporting_recalled(const struct pp_event *event)
{
	handles_note_recalled(pp_ze_handle_fd(event->handle), pp_ze_handle_offset(event->handle));
}
