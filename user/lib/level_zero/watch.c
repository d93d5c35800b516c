// SPDX-License-Identifier: MIT
/* Tell a program of its allocations and frees, always in matching pairs. */
#include <stdlib.h>
#include <string.h>

#include "hooks.h"
#include "loader.h"

struct peerprobe_watch {
	struct pp_hooks hooks;
	void (*callback)(const struct peerprobe_event *event, void *data);
	void *data;
	struct pp_registry live;
	bool switched_tracing_on;
};

struct allocation {
	struct pp_interval interval; /* its first byte */
	struct peerprobe_event event;
};

static void allocated(struct peerprobe_watch *watch, const struct pp_event *event)
{
	struct allocation allocation = {
		{ (uintptr_t)event->pointer, 1, event->context },
		{ 0, event->memory, event->context, (void *)event->pointer, event->size },
	};

	if (pp_registry_add(&watch->live, &allocation.interval))
		watch->callback(&allocation.event, watch->data);
}

static void freed(struct peerprobe_watch *watch, struct pp_interval selection)
{
	struct allocation allocation;

	while (pp_registry_take(&watch->live, &selection, &allocation)) {
		allocation.event.freed = 1;
		watch->callback(&allocation.event, watch->data);
	}
}

static void handle(struct pp_hooks *hooks, const struct pp_event *event)
{
	struct peerprobe_watch *watch = (struct peerprobe_watch *)hooks;

	if (event->type == PP_ALLOCATED)
		allocated(watch, event);
	else if (event->type == PP_MAPPED)
		peerprobe_note_mapping(event->context, event->pointer, event->offset);
	else if (event->type == PP_FREEING || event->type == PP_CONTEXT_ENDING)
		freed(watch, pp_event_ends(event));
}

static bool switch_tracing(const char *function)
{
	ze_result_t (*call)(void);

	call = pp_ze_optional(function);
	return call && !call();
}

int peerprobe_watch_start(void (*callback)(const struct peerprobe_event *event, void *data),
			  void *data, struct peerprobe_watch **started)
{
	bool always_on = !strcmp(getenv("ZE_ENABLE_TRACING_LAYER") ?: "", "1");
	struct peerprobe_watch *watch;
	ze_driver_handle_t driver;
	int err = pp_ze_init(&driver, 1);

	if (err < 0)
		return err;
	watch = malloc(sizeof(*watch));
	if (!watch)
		return pp_no_memory();
	*watch = (struct peerprobe_watch){
		.hooks.emit = handle,
		.callback = callback,
		.data = data,
		.live = PP_REGISTRY(struct allocation),
	};

	/* Unless tracing is on in one of these two ways, the hooks install but never fire. */
	watch->switched_tracing_on = !always_on && switch_tracing("zelEnableTracingLayer");
	if (always_on || watch->switched_tracing_on)
		err = pp_hooks_install(&watch->hooks);
	else
		err = pp_fail(-EOPNOTSUPP, "this loader cannot start tracing now; %s",
			      "run the program with ZE_ENABLE_TRACING_LAYER=1");
	if (err)
		peerprobe_watch_stop(watch);
	else
		*started = watch;
	return err;
}

void peerprobe_watch_stop(struct peerprobe_watch *watch)
{
	if (!watch)
		return;
	if (watch->hooks.tracer)
		pp_hooks_remove(&watch->hooks);
	if (watch->switched_tracing_on)
		switch_tracing("zelDisableTracingLayer");
	pp_registry_clear(&watch->live);
	free(watch);
}
