// SPDX-License-Identifier: MIT
/* The driver calls close() under its own locks, so it is never called under ours. */
#include <pthread.h>
#include <string.h>

#include "base/dmabuf.h"
#include "level_zero/handle.h"
#include "level_zero/loader.h"
#include "tracer.h"

/* With memory still in use, a few spare fds at exit are untidy and no leak. */
#define PILE 8
/* How many dma-bufs may be freed before those with no fd left are forgotten. */
#define SWEEP_INTERVAL 4096

struct registration {
	struct pp_node node; /* the ibv_mr */
	uint64_t address;
	uint64_t serial;
	uint64_t inode;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pp_tree allocations, dmabufs, registrations;
static uint64_t serial, freed_dmabufs;

void memory_lock(void)
{
	pthread_mutex_lock(&lock);
}

void memory_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

/* Not freed: that would copy every page of them into a child that is about to exec. */
void memory_forget_all(void)
{
	allocations.root = NULL;
	dmabufs.root = NULL;
	registrations.root = NULL;
}

static struct dmabuf *find_dmabuf(uint64_t inode)
{
	return pp_tree_find(&dmabufs, inode, 1);
}

static bool copy_out(const struct pp_tree *tree, uint64_t key, void *copy, size_t size)
{
	void *found;

	memory_lock();
	found = pp_tree_find(tree, key, 1);
	if (found)
		memcpy(copy, found, size);
	memory_unlock();
	return found;
}

bool memory_find(uint64_t address, struct allocation *allocation)
{
	return copy_out(&allocations, address, allocation, sizeof(*allocation));
}

bool memory_find_dmabuf(uint64_t inode, struct dmabuf *dmabuf)
{
	return copy_out(&dmabufs, inode, dmabuf, sizeof(*dmabuf));
}

static void count_fd(uint64_t inode)
{
	struct dmabuf *dmabuf = find_dmabuf(inode);

	if (dmabuf)
		dmabuf->open_fds++;
}

static void forget_if_unreachable(void *node, void *unused)
{
	struct dmabuf *dmabuf = node;

	if (!dmabuf->allocations && !dmabuf->open_fds)
		pp_tree_remove(&dmabufs, &dmabuf->node);
	else
		dmabuf->open_fds = 0;
}

static void report_if_leaked(void *node, void *unused)
{
	struct dmabuf *dmabuf = node;
	unsigned int needed = dmabuf->allocations + dmabuf->registrations;
	struct pp_trace_record record;

	if (dmabuf->open_fds < needed + (dmabuf->allocations ? PILE : 1))
		return;
	record = start_record("exit", NULL, &dmabuf->owner);
	if (dmabuf->imported) {
		add_note(record,
			 "fds of an imported dma-buf stayed open, by the program or the driver");
		return;
	}
	record.dmabuf_size = pp_known(dmabuf->size);
	pp_found_fault(&record.finding, PP_FD_LEAK, "%u fd%s of its dma-buf stayed open%s",
		       dmabuf->open_fds, dmabuf->open_fds == 1 ? "" : "s",
		       dmabuf->allocations ? "" : " after the memory was freed");
	pp_trace_log_add(trace_log, &record);
}

void memory_report_leaks(void)
{
	memory_lock();
	if (dmabufs.root) {
		fds_count_programs(count_fd);
		pp_tree_each(&dmabufs, report_if_leaked, NULL);
	}
	memory_unlock();
}

static void leave_dmabuf(const struct allocation *allocation)
{
	struct dmabuf *dmabuf = find_dmabuf(allocation->inode);

	if (dmabuf && !--dmabuf->allocations && !(++freed_dmabufs % SWEEP_INTERVAL)) {
		fds_count_programs(count_fd);
		pp_tree_each(&dmabufs, forget_if_unreachable, NULL);
	}
}

static void remove_allocation(struct allocation *allocation)
{
	if (allocation->registrations)
		add_note(start_record("free", NULL, allocation),
			 "a registration outlives this memory, and reaches whatever reuses it");
	leave_dmabuf(allocation);
	pp_tree_remove(&allocations, &allocation->node);
}

static void remove_range(uint64_t start, uint64_t length)
{
	struct allocation *allocation;
	bool more = true;

	while (more && (allocation = pp_tree_find(&allocations, start, length))) {
		more = allocation->node.start > start ||
		       allocation->node.start + allocation->node.length < start + length;
		remove_allocation(allocation);
	}
}

static void remove_if_in_context(void *node, void *context)
{
	if (((struct allocation *)node)->context == context)
		remove_allocation(node);
}

uint64_t object_id(ze_context_handle_t context, uint64_t address)
{
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
	};

	if (pp_ze_load() ||
	    pp_ze.zeMemGetAllocProperties(context, (void *)address, &properties, NULL) ||
	    properties.type == ZE_MEMORY_TYPE_UNKNOWN)
		return 0;
	return properties.id + 1;
}

/* What the event does not say. The tracing layer does not trace calls from its callbacks. */
static void ask_driver(struct allocation *allocation, bool for_range)
{
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
	};
	void *base = (void *)allocation->node.start;
	size_t length;

	if (pp_ze_load() || pp_ze.zeMemGetAllocProperties(allocation->context, base, &properties,
							  &allocation->device))
		return;
	allocation->type = properties.type == ZE_MEMORY_TYPE_HOST ? PEERPROBE_MEMORY_HOST :
								    PEERPROBE_MEMORY_DEVICE;
	if (for_range && !pp_ze.zeMemGetAddressRange(allocation->context, base, &base, &length))
		allocation->node = (struct pp_node){ (uintptr_t)base, length };
}

static void add_allocation(const struct pp_event *event)
{
	struct allocation allocation = {
		.node = { (uintptr_t)event->pointer, pp_max(event->size, 1) },
		.type = event->memory,
		.context = event->context,
		.device = event->device,
		.physical = event->physical,
		.mapping_offset = event->offset,
		.imported = event->fd >= 0,
	};
	uint64_t imported = event->fd >= 0 ? pp_dmabuf_inode(event->fd) : 0;
	struct dmabuf *dmabuf;

	if (event->type != PP_ALLOCATED)
		ask_driver(&allocation, event->type == PP_IPC_OPENED);
	pp_trace_count(trace_log, PP_COUNT_ALLOCATIONS);

	memory_lock();
	dmabuf = find_dmabuf(imported);
	if (dmabuf)
		dmabuf->imported = true;
	allocation.serial = ++serial;
	/* What is in the way was freed unseen. */
	if (!pp_tree_add(&allocations, &allocation.node, sizeof(allocation))) {
		remove_range(allocation.node.start, allocation.node.length);
		pp_tree_add(&allocations, &allocation.node, sizeof(allocation));
	}
	memory_unlock();
}

static void join_dmabuf(struct allocation *allocation, uint64_t inode, uint64_t size, uint64_t id)
{
	struct dmabuf fresh = { .node = { inode, 1 }, .size = size }, *dmabuf;

	dmabuf = find_dmabuf(inode) ?: pp_tree_add(&dmabufs, &fresh.node, sizeof(fresh));
	allocation->inode = dmabuf ? inode : 0;
	if (dmabuf) {
		dmabuf->allocations++;
		dmabuf->owner = *allocation;
		dmabuf->object_id = id;
		dmabuf->imported |= allocation->imported;
	}
}

static void exported(const struct pp_event *event)
{
	uint64_t size = 0, inode = pp_dmabuf_identify(event->fd, &size);
	uint64_t id = event->properties ? event->properties->id + 1 :
					  object_id(event->context, (uintptr_t)event->pointer);
	struct allocation *allocation, copy = {};

	pp_trace_count(trace_log, PP_COUNT_EXPORTS);
	memory_lock();
	allocation = pp_tree_find(&allocations, (uintptr_t)event->pointer, 1);
	if (allocation) {
		/* If the program closed the driver's fd, the number may now be another dma-buf. */
		if (inode && !allocation->inode)
			join_dmabuf(allocation, inode, size, id);
		copy = *allocation;
	}
	memory_unlock();
	fds_exported(event->fd, copy.inode && copy.inode != inode ? 0 : inode, &copy);
}

/* libfabric, for one, sends only the fd and makes a new handle around it. */
static void check_ipc_handle(const struct pp_event *event)
{
	struct allocation opened;

	if (pp_ze_handle_is_bare(event->handle) &&
	    memory_find((uintptr_t)event->pointer, &opened) &&
	    (opened.node.length == 2 * MIB || opened.node.length == 16 * MIB))
		add_note(start_record("zeMemOpenIpcHandle", NULL, &opened), "%s; %s",
			 "the handle is a bare fd of a pool's size, so any pool offset is lost",
			 "pass on all 64 bytes of it");
}

void memory_handle(struct pp_hooks *hooks, const struct pp_event *event)
{
	if (inside_tracer)
		return;

	switch (event->type) {
	case PP_ALLOCATED:
	case PP_MAPPED:
		add_allocation(event);
		break;
	case PP_IPC_OPENED:
		add_allocation(event);
		check_ipc_handle(event);
		break;
	case PP_EXPORTED:
		exported(event);
		break;
	case PP_FREEING:
	case PP_UNMAPPING:
	case PP_IPC_CLOSING:
		memory_lock();
		remove_range((uintptr_t)event->pointer, pp_max(event->size, 1));
		memory_unlock();
		break;
	case PP_CONTEXT_ENDING:
		memory_lock();
		pp_tree_each(&allocations, remove_if_in_context, event->context);
		memory_unlock();
		break;
	}
}

static void count_registration(const struct registration *registration, int change)
{
	struct allocation *allocation = pp_tree_find(&allocations, registration->address, 1);
	struct dmabuf *dmabuf = find_dmabuf(registration->inode);

	if (allocation && allocation->serial == registration->serial)
		allocation->registrations += change;
	if (dmabuf && (change > 0 || dmabuf->registrations))
		dmabuf->registrations += change;
}

void memory_registered(const void *region, uint64_t address, uint64_t inode)
{
	struct registration registration = { { (uintptr_t)region, 1 }, address, 0, inode };
	struct allocation *allocation;

	memory_lock();
	allocation = pp_tree_find(&allocations, address, 1);
	registration.serial = allocation ? allocation->serial : 0;
	if ((allocation || inode) &&
	    pp_tree_add(&registrations, &registration.node, sizeof(registration)))
		count_registration(&registration, 1);
	memory_unlock();
}

void memory_deregistering(const void *region)
{
	struct registration *registration;

	memory_lock();
	registration = pp_tree_find(&registrations, (uintptr_t)region, 1);
	if (registration) {
		count_registration(registration, -1);
		pp_tree_remove(&registrations, &registration->node);
	}
	memory_unlock();
}
