// SPDX-License-Identifier: MIT
#include "exports.h"
#include "gpu.h"
#include "handles.h"
#include "imports.h"
#include "leaks.h"
#include "lifetime.h"
#include "memory.h"
#include "refusals.h"
#include "shares.h"
#include "site.h"

static void end_export(const struct pp_allocation *allocation, bool only_unmapped)
{
	struct pp_share *share = shares_get(allocation->ticket);

	/* The handle of a mapping is that of its physical object. */
	if (allocation->handle_key && !allocation->physical)
		handles_note_freed(allocation);
	if (share) {
		share->only_unmapped = only_unmapped;
		shares_free(share, allocation->history.steps[PP_STEP_FREED]);
	}
	if (allocation->inode)
		exports_leave(allocation->inode, allocation);
}

static void remove_allocations(struct pp_interval selection, const char *call)
{
	struct pp_allocation allocation;
	struct pp_site site = {};

	while (pp_registry_take(&allocations, &selection, &allocation)) {
		if (!site.pid)
			site = site_here(call);
		allocation.freed = pp_trace_tick(trace_log);
		allocation.history.steps[PP_STEP_FREED] = site;
		memory_note_freed(&allocation);
		refusals_note_freed(&allocation);
		imports_count_holder(&allocation, -1);
		end_export(&allocation, allocation.physical);
	}
}

/* Fill in what the event does not say. The tracing layer ignores calls from its callbacks. */
static void ask_driver(struct pp_allocation *allocation, bool for_range)
{
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
	};
	ze_context_handle_t context = allocation->interval.owner;
	void *base = (void *)allocation->interval.start;
	size_t length;

	if (!context || pp_ze_load() ||
	    pp_ze.zeMemGetAllocProperties(context, base, &properties, &allocation->device))
		return;
	allocation->type = properties.type == ZE_MEMORY_TYPE_HOST ? PEERPROBE_MEMORY_HOST :
								    PEERPROBE_MEMORY_DEVICE;
	if (for_range && !pp_ze.zeMemGetAddressRange(context, base, &base, &length))
		allocation->interval = (struct pp_interval){ (uintptr_t)base, length, context };
}

static struct pp_allocation describe(const struct pp_event *event)
{
	struct pp_allocation allocation = {
		.interval = { (uintptr_t)event->pointer, pp_max(event->size, 1), event->context },
		.serial = pp_trace_tick(trace_log),
		.type = event->memory,
		.device = event->device,
		.physical = event->physical,
		.mapping_offset = event->offset,
		.imported = event->imported,
		.compressible = event->memory == PEERPROBE_MEMORY_DEVICE && !event->imported &&
				!event->uncompressed && !event->physical,
	};

	if (event->pointer && (event->imported || event->physical))
		ask_driver(&allocation, event->imported);
	allocation.gpu = gpu_use(allocation.device);
	allocation.history.steps[event->imported ? PP_STEP_IMPORTED : PP_STEP_ALLOCATED] =
		site_here(event->call);
	if (event->imported)
		imports_end(event, &allocation);
	else if (event->type != PP_MAPPED)
		leaks_allocated(event);
	return allocation;
}

/* The driver may answer a second open with the mapping of the first. */
static bool open_again(const struct pp_allocation *opened)
{
	struct pp_allocation *first = pp_registry_lock(&allocations, opened->interval.start);
	bool again = first && first->origin.opens && opened->origin.opens &&
		     (!opened->origin.inode || opened->origin.inode == first->origin.inode);

	if (again)
		first->origin.opens++;
	pp_registry_unlock(&allocations);
	return again;
}

void lifetime_begin(const struct pp_event *event)
{
	struct pp_allocation allocation = describe(event);
	struct physical physical;

	pp_trace_count(trace_log, PP_COUNT_ALLOCATIONS);
	if (event->physical && pp_registry_get(&physicals, (uintptr_t)event->physical, &physical)) {
		allocation.physical_serial = physical.memory.serial;
		allocation.imported = physical.memory.imported;
		allocation.origin = physical.memory.origin;
		allocation.origin.base = allocation.interval.start - allocation.mapping_offset;
	}
	if (event->handle && open_again(&allocation))
		return;

	/* Whatever is in the way was freed by a call that the hooks did not see. */
	if (!pp_registry_add(&allocations, &allocation.interval)) {
		remove_allocations((struct pp_interval){ allocation.interval.start,
							 allocation.interval.length },
				   event->call);
		pp_registry_add(&allocations, &allocation.interval);
	}
	imports_count_holder(&allocation, 1);
}

void lifetime_end(const struct pp_event *event)
{
	remove_allocations(pp_event_ends(event), event->call);
}

void lifetime_close_handle(const struct pp_event *event)
{
	struct pp_allocation *allocation = pp_registry_lock(&allocations,
							    (uintptr_t)event->pointer);
	bool stays = allocation && allocation->origin.opens > 1;

	if (stays)
		allocation->origin.opens--;
	pp_registry_unlock(&allocations);
	if (!stays)
		lifetime_end(event);
}

void lifetime_begin_physical(const struct pp_event *event)
{
	struct physical physical = { { (uintptr_t)event->physical, 1, event->context },
				     describe(event) };

	pp_registry_add(&physicals, &physical.interval);
}

static void remove_physicals(struct pp_interval selection, const char *call)
{
	struct pp_trace_ledger *ledger = &trace_log->ledger;
	struct physical physical;

	while (pp_registry_take(&physicals, &selection, &physical)) {
		struct pp_allocation *memory = &physical.memory;
		struct pp_share *share = NULL;

		memory_note_change();
		if (!memory->inode)
			continue;
		memory->history.steps[PP_STEP_FREED] = site_here(call);
		end_export(memory, false);
		while (!memory->imported &&
		       (share = pp_ledger_next(ledger, memory->inode, share))) {
			share->only_unmapped = false;
			shares_free(share, memory->history.steps[PP_STEP_FREED]);
		}
	}
}

void lifetime_end_physical(const struct pp_event *event)
{
	remove_physicals((struct pp_interval){ (uintptr_t)event->physical, 1 }, event->call);
}

void lifetime_end_context(const struct pp_event *event)
{
	lifetime_end(event);
	remove_physicals(pp_event_ends(event), event->call);
}

void lifetime_end_process(void)
{
	struct pp_interval rest = PP_EVERYTHING;
	struct pp_allocation *allocation;

	pp_registry_lock(&allocations, 0);
	while ((allocation = pp_registry_next(&allocations, &rest))) {
		struct pp_share *share = shares_get(allocation->ticket);

		if (share)
			share->orphaned = true;
		imports_count_holder(allocation, -1);
		allocation->origin.opens = 0;
	}
	pp_registry_unlock(&allocations);
}
