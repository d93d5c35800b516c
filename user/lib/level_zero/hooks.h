/* SPDX-License-Identifier: MIT */
/* Level Zero's calls on memory, as events, from the loader's tracing layer. */
#ifndef PP_HOOKS_H
#define PP_HOOKS_H

#include <level_zero/layers/zel_tracing_ddi.h>

#include "base/util.h"

/* What ends something is told before the call, while the address cannot yet be reused. */
enum pp_event_type {
	PP_ALLOCATED, /* pointer, size, memory, device; fd if it is an import */
	PP_FREEING, /* pointer */
	PP_MAPPED, /* pointer, size, physical, offset */
	PP_UNMAPPING, /* pointer, size */
	PP_EXPORTED, /* pointer, fd; also by an IPC handle */
	PP_IPC_OPENED, /* pointer, handle, fd */
	PP_IPC_CLOSING, /* pointer */
	PP_CONTEXT_ENDING,
};

struct pp_event {
	enum pp_event_type type;
	ze_context_handle_t context;
	ze_device_handle_t device;
	enum peerprobe_memory memory;
	const void *pointer;
	uint64_t size;
	ze_physical_mem_handle_t physical;
	uint64_t offset;
	const ze_memory_allocation_properties_t *properties; /* of an export, if it gave them */
	const char *handle;
	int fd; /* -1 if none */
};

struct pp_hooks {
	void (*emit)(struct pp_hooks *hooks, const struct pp_event *event);
	zel_tracer_dditable_t layer;
	zel_tracer_handle_t tracer;
};

/* Fails with -EOPNOTSUPP until the loader has loaded its tracing layer. Initialises nothing. */
int pp_hooks_install(struct pp_hooks *hooks);
void pp_hooks_remove(struct pp_hooks *hooks);

#endif
