// SPDX-License-Identifier: MIT
#include "events.h"
#include "exporting.h"
#include "gpu.h"
#include "handles.h"
#include "imports.h"
#include "interpose.h"
#include "leaks.h"
#include "lifetime.h"
#include "pending.h"

static void end_context(const struct pp_event *event)
{
	pending_clear();
	lifetime_end_context(event);
}

static void list_devices(const struct pp_event *event)
{
	gpu_note_driver(event->driver, event->device);
}

static void (*const handlers[])(const struct pp_event *event) = {
	[PP_ALLOCATED] = lifetime_begin,
	[PP_FREEING] = lifetime_end,
	[PP_OUT_OF_VRAM] = leaks_out_of_vram,
	[PP_MADE_RESIDENT] = leaks_allocated,
	[PP_PHYSICAL_CREATED] = lifetime_begin_physical,
	[PP_PHYSICAL_ENDING] = lifetime_end_physical,
	[PP_MAPPED] = lifetime_begin,
	[PP_UNMAPPING] = lifetime_end,
	[PP_EXPORTED] = exporting_allocation,
	[PP_PHYSICAL_EXPORTED] = exporting_physical,
	[PP_IMPORTING] = imports_begin,
	[PP_IPC_OPENED] = lifetime_begin,
	[PP_NOT_IMPORTED] = imports_failed,
	[PP_IPC_CLOSING] = lifetime_close_handle,
	[PP_IPC_RECALLED] = exporting_recalled,
	[PP_IPC_PUTTING] = handles_judge_put,
	[PP_CONTEXT_ENDING] = end_context,
	[PP_DEVICES_LISTED] = list_devices,
};

void events_handle(struct pp_hooks *hooks, const struct pp_event *event)
{
	if (!inside_tracer)
		UNNOTICED(handlers[event->type](event));
}
