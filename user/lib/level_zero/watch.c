// SPDX-License-Identifier: MIT
/* Allocations and frees in matching pairs, for a program that asks. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "hooks.h"
#include "loader.h"
#include "base/registry.h"

struct peerprobe_watch {
	struct pp_hooks hooks;
	void (*callback)(const struct peerprobe_event *event, void *data);
	void *data;
	pthread_mutex_t lock;
	struct pp_tree live;
	bool switched_tracing_on;
};

struct allocation {
	struct pp_node node;
	struct peerprobe_event event;
};

static void allocated(struct peerprobe_watch *watch, const struct pp_event *event)
{
	struct allocation allocation = {
		{ (uintptr_t)event->pointer, 1 },
		{ 0, event->memory, event->context, (void *)event->pointer, event->size },
	};
	bool recorded;

	pthread_mutex_lock(&watch->lock);
	recorded = pp_tree_add(&watch->live, &allocation.node, sizeof(allocation));
	pthread_mutex_unlock(&watch->lock);
	if (recorded)
		watch->callback(&allocation.event, watch->data);
}

struct ending {
	struct peerprobe_watch *watch;
	ze_context_handle_t context; /* NULL for any */
};

/* Drops the lock for the callback. */
static void report_free(void *node, void *data)
{
	struct allocation *allocation = node;
	struct peerprobe_event event = allocation->event;
	struct ending *ending = data;

	if (ending->context && ending->context != event.context)
		return;
	pp_tree_remove(&ending->watch->live, &allocation->node);
	event.freed = 1;
	pthread_mutex_unlock(&ending->watch->lock);
	ending->watch->callback(&event, ending->watch->data);
	pthread_mutex_lock(&ending->watch->lock);
}

static void handle(struct pp_hooks *hooks, const struct pp_event *event)
{
	struct peerprobe_watch *watch = (struct peerprobe_watch *)hooks;
	void *node;

	if (event->type == PP_ALLOCATED) {
		allocated(watch, event);
		return;
	}
	if (event->type == PP_MAPPED)
		peerprobe_note_mapping(event->context, event->pointer, event->offset);
	pthread_mutex_lock(&watch->lock);
	if (event->type == PP_CONTEXT_ENDING) {
		pp_tree_each(&watch->live, report_free, &(struct ending){ watch, event->context });
	} else if (event->type == PP_FREEING) {
		node = pp_tree_find(&watch->live, (uintptr_t)event->pointer, 1);
		if (node)
			report_free(node, &(struct ending){ watch });
	}
	pthread_mutex_unlock(&watch->lock);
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
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};

	/* Without either, a tracer can be made and never fires. */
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
	pp_tree_clear(&watch->live);
	free(watch);
}
