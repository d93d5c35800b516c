// SPDX-License-Identifier: MIT
/* The driver calls close() under its own locks, so it must never be called under one of ours. */
#include "base/dmabuf.h"
#include "exports.h"
#include "fds.h"
#include "gpu.h"
#include "interpose.h"
#include "level_zero/handle.h"
#include "level_zero/offset.h"
#include "memory.h"
#include "record.h"

static struct pp_registry allocations = PP_REGISTRY(struct pp_allocation);

/*
 * The dma-buf behind an import. The fd that the program passed does not tell: an opaque handle
 * has the exporter's number for it, and the driver may have closed it by the time that we hear.
 */
static __thread uint64_t imported_inode;

void memory_note_import(int fd)
{
	imported_inode = pp_dmabuf_inode(fd);
}

bool memory_get(uint64_t address, struct pp_allocation *allocation)
{
	return pp_registry_get(&allocations, address, allocation);
}

void memory_count_registration(uint64_t address, uint64_t serial, int change)
{
	struct pp_allocation *allocation = pp_registry_lock(&allocations, address);

	if (allocation && allocation->serial == serial)
		allocation->registrations += change;
	pp_registry_unlock(&allocations);
}

void memory_forget_all(void)
{
	pp_registry_abandon(&allocations);
}

static void remove_allocations(struct pp_interval selection)
{
	struct pp_allocation allocation;
	struct pp_finding finding;

	while (pp_registry_take(&allocations, &selection, &allocation)) {
		if (!pp_trace_judge_free(&allocation, &finding))
			log_finding(&finding, "free", NULL, &allocation);
		if (allocation.inode)
			exports_leave(allocation.inode);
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

	if (pp_ze_load() ||
	    pp_ze.zeMemGetAllocProperties(context, base, &properties, &allocation->device))
		return;
	allocation->type = properties.type == ZE_MEMORY_TYPE_HOST ? PEERPROBE_MEMORY_HOST :
								    PEERPROBE_MEMORY_DEVICE;
	if (for_range && !pp_ze.zeMemGetAddressRange(context, base, &base, &length))
		allocation->interval = (struct pp_interval){ (uintptr_t)base, length, context };
}

static void add_allocation(const struct pp_event *event)
{
	struct pp_allocation allocation = {
		.interval = { (uintptr_t)event->pointer, pp_max(event->size, 1), event->context },
		.serial = pp_trace_count(trace_log, PP_COUNT_ALLOCATIONS) + 1,
		.type = event->memory,
		.device = event->device,
		.physical = event->physical,
		.mapping_offset = event->offset,
		.imported = event->imported,
		.compressible = event->memory == PEERPROBE_MEMORY_DEVICE && !event->imported &&
				!event->uncompressed,
	};
	struct pp_finding finding;

	if (allocation.imported)
		exports_mark_imported(imported_inode);
	imported_inode = 0;
	if (event->type != PP_ALLOCATED)
		ask_driver(&allocation, event->type == PP_IPC_OPENED);

	/* Whatever is in the way was freed by a call that the hooks did not see. */
	if (!pp_registry_add(&allocations, &allocation.interval)) {
		remove_allocations((struct pp_interval){ allocation.interval.start,
							 allocation.interval.length });
		pp_registry_add(&allocations, &allocation.interval);
	}
	if (event->handle && pp_ze_handle_is_bare(event->handle) &&
	    !pp_trace_judge_bare_handle(&allocation, pp_ze_pools(NULL), &finding))
		log_finding(&finding, "zeMemOpenIpcHandle", NULL, &allocation);
}

/* An IPC handle decompresses its dma-buf. An export asks for the handle of the first byte. */
static void follow_compression(const struct pp_allocation *allocation, bool by_handle)
{
	struct pp_seen_dmabuf dmabuf = exports_get(allocation->inode);
	struct pp_runtime runtime = { pp_ze_pools(NULL), pp_ze_object_id };
	struct pp_allocation first;
	uint64_t start;

	if (dmabuf.decompressed)
		return;
	if (!by_handle && !dmabuf.base &&
	    pp_trace_find_start(allocation, dmabuf.size, &runtime, &start))
		dmabuf.base = allocation->interval.start - start;
	exports_note_compression(allocation->inode, dmabuf.base,
				 by_handle || memory_get(dmabuf.base, &first));
}

static void exported(const struct pp_event *event)
{
	uint64_t address = (uintptr_t)event->pointer, size = 0;
	uint64_t inode = pp_dmabuf_identify(event->fd, &size);
	uint64_t id = event->object_id ?: pp_ze_object_id(event->context, address);
	struct pp_allocation *allocation, copy = {};
	struct pp_finding finding;

	pp_trace_count(trace_log, PP_COUNT_EXPORTS);
	allocation = pp_registry_lock(&allocations, address);
	if (allocation) {
		/* Trust the first export only: later, the fd's number may have been reused. */
		if (inode && !allocation->inode && exports_join(inode, size, allocation, id))
			allocation->inode = inode;
		copy = *allocation;
	}
	pp_registry_unlock(&allocations);

	if (copy.compressible && copy.inode)
		follow_compression(&copy, event->handle);
	if (pp_trace_judge_export(&copy, event->fd, inode, &finding))
		fds_hold(event->fd, inode);
	else if (fds_hold(event->fd, WRONGLY_CLOSED))
		log_finding(&finding, "export", NULL, &copy);
}

void memory_handle(struct pp_hooks *hooks, const struct pp_event *event)
{
	if (inside_tracer)
		return;

	switch (event->type) {
	case PP_ALLOCATED:
	case PP_MAPPED:
	case PP_IPC_OPENED:
		add_allocation(event);
		break;
	case PP_EXPORTED:
		exported(event);
		break;
	case PP_FREEING:
	case PP_UNMAPPING:
	case PP_IPC_CLOSING:
	case PP_CONTEXT_ENDING:
		remove_allocations(pp_event_ends(event));
		break;
	case PP_DEVICES_LISTED:
		gpu_note_driver(event->driver, event->device);
		break;
	}
}
