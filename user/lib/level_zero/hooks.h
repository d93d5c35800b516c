/* SPDX-License-Identifier: MIT */
/* Level Zero's calls on memory, as events, from the loader's tracing layer. */
#ifndef PP_HOOKS_H
#define PP_HOOKS_H

#include <level_zero/layers/zel_tracing_ddi.h>

#include "base/registry.h"

/* An event that ends memory comes before its call, while the address cannot yet be reused. */
enum pp_event_type {
	PP_ALLOCATED, /* pointer, size, memory, device, imported, uncompressed */
	PP_FREEING, /* pointer */
	PP_OUT_OF_VRAM, /* an allocation failed: size, device */
	PP_MADE_RESIDENT, /* size */
	PP_PHYSICAL_CREATED, /* physical, size, device, imported */
	PP_PHYSICAL_ENDING, /* physical */
	PP_MAPPED, /* pointer, size, physical, offset */
	PP_UNMAPPING, /* pointer, size */
	PP_EXPORTED, /* pointer, fd; handle if it is by an IPC handle; part */
	PP_PHYSICAL_EXPORTED, /* physical, and an fd that is the caller's to close */
	PP_IMPORTING, /* before an import or an open: fd; handle for an open */
	PP_IPC_OPENED, /* pointer, handle, imported */
	PP_NOT_IMPORTED, /* a call that may have been an import has failed: handle for an open */
	PP_IPC_CLOSING, /* pointer */
	PP_IPC_RECALLED, /* the handle of an fd that was exported before: handle */
	PP_IPC_PUTTING, /* handle */
	PP_CONTEXT_ENDING,
	PP_DEVICES_LISTED, /* driver, and its first device; no context */
};

struct pp_event {
	enum pp_event_type type;
	const char *call;
	ze_driver_handle_t driver;
	ze_context_handle_t context;
	ze_device_handle_t device;
	enum peerprobe_memory memory;
	const void *pointer;
	uint64_t size;
	ze_physical_mem_handle_t physical;
	uint64_t offset;
	uint64_t object_id; /* as pp_ze_object_id() gives it, if an export told; or 0 */
	const char *handle;
	int fd;
	unsigned int part; /* of memory that has a dma-buf on each tile */
	bool imported;
	bool uncompressed; /* by the export descriptor, or by a hint */
};

/* For an event that ends memory: the allocations that it ends, with their context as owner. */
static inline struct pp_interval pp_event_ends(const struct pp_event *event)
{
	if (event->type == PP_CONTEXT_ENDING && event->context)
		return (struct pp_interval){ 0, UINT64_MAX, event->context };
	return (struct pp_interval){ (uintptr_t)event->pointer, pp_max(event->size, 1) };
}

struct pp_hooks {
	void (*emit)(struct pp_hooks *hooks, const struct pp_event *event);
	void (*add_more)(struct pp_hooks *hooks); /* with pp_hooks_add(); may be NULL */
	void *library;
	zel_tracer_dditable_t layer;
	zel_tracer_handle_t tracer;
};

/* Fails with -EOPNOTSUPP until the loader has loaded its tracing layer. Initialises nothing. */
int pp_hooks_install(struct pp_hooks *hooks);
void pp_hooks_remove(struct pp_hooks *hooks);

/* Each function gets pointers to the arguments, the result, the hooks, and a word of its own. */
struct pp_callbacks {
	const char *call; /* such as "zeMemFree" */
	void *before, *after; /* either may be NULL */
};

/* Calls that the layer does not know are left out. */
void pp_hooks_add(struct pp_hooks *hooks, const struct pp_callbacks *table, size_t count);

#endif
