// SPDX-License-Identifier: MIT
/*
 * A command is noted before its call, since another thread may see it finish, and reuse its
 * event, before the call has returned. A call's parameters come as pointers to its arguments.
 */
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE, since they define functions. */
#include <string.h>

#include "commands.h"
#include "interpose.h"
#include "lists.h"
#include "pending.h"

#define ARGUMENT(type, place) (*(type *)params[place])
#define POINTER(place) ARGUMENT(void *, place)

/* Define @name as a callback, with the block that follows as its body. */
#define CALLBACK(name)                                                                     \
	static void do_##name(void *const *params, ze_result_t result);                    \
	static void name(void *const *params, ze_result_t result, void *hooks, void **own) \
	{                                                                                  \
		if (!inside_tracer)                                                        \
			UNNOTICED(do_##name(params, result));                              \
	}                                                                                  \
	static void do_##name(void *const *params, ze_result_t result)

struct layout {
	uint8_t signal, target, source, length, region;
	bool is_opaque;
};

static void append(void *const *params, const char *call, struct layout at)
{
	struct command command = { call, .gpu = { .signal.handle = POINTER(at.signal),
						  .tells_host = at.is_opaque } };

	if (at.source)
		command.source = (uintptr_t)POINTER(at.source);
	if (at.target)
		command.gpu.target = (uintptr_t)POINTER(at.target);
	if (at.length)
		command.gpu.length = ARGUMENT(size_t, at.length);
	if (at.region && POINTER(at.region)) {
		const ze_copy_region_t *region = POINTER(at.region);

		/* Its first row stands for it. The two pitches follow the region. */
		command.gpu.target += region->originX +
				      (uint64_t)region->originY *
					      ARGUMENT(uint32_t, at.region + 1) +
				      (uint64_t)region->originZ * ARGUMENT(uint32_t, at.region + 2);
		command.gpu.length = region->width;
	}
	if (command.gpu.length && ARGUMENT(uint32_t, at.signal + 1) && POINTER(at.signal + 2))
		command.gpu.gate = *(void **)POINTER(at.signal + 2);
	lists_append(POINTER(0), &command);
}

#define APPEND(name, ...)                                                                    \
	CALLBACK(append_##name)                                                              \
	{                                                                                    \
		append(params, "zeCommandListAppend" #name, (struct layout){ __VA_ARGS__ }); \
	}
#include "appends.def"
#undef APPEND

CALLBACK(wait_on_events)
{
	void **events = POINTER(2);

	if (ARGUMENT(uint32_t, 1) && events)
		lists_append(POINTER(0), &(struct command){ .gpu.gate = *events });
}

CALLBACK(forget_if_failed)
{
	if (result)
		pending_clear();
}

CALLBACK(forget_if_done)
{
	if (!result)
		pending_forget(POINTER(0));
}

CALLBACK(forget)
{
	pending_forget(POINTER(0));
}

CALLBACK(forget_everything)
{
	pending_clear();
}

CALLBACK(capture_graph)
{
	pending_stop();
}

CALLBACK(destroy)
{
	pending_destroy(POINTER(0));
}

CALLBACK(destroy_pool)
{
	pending_destroy(POINTER(0));
	pending_clear();
}

CALLBACK(create_pool)
{
	const ze_event_pool_desc_t *desc = POINTER(1);

	if (!result)
		pending_set_trust(*(void **)POINTER(4),
				  desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE &&
					  !(desc->flags & ZE_EVENT_POOL_FLAG_IPC));
}

CALLBACK(open_pool)
{
	if (!result)
		pending_set_trust(*(void **)POINTER(2), false);
}

CALLBACK(create_event)
{
	if (!result)
		pending_set_trust(*(void **)POINTER(2), pending_is_trusted(POINTER(0)));
}

/* After that, an event that is not signalled may still have been. */
CALLBACK(reset_on_gpu)
{
	pending_set_trust(POINTER(1), false);
	lists_append(POINTER(0), &(struct command){ .gpu.tells_host = true });
}

CALLBACK(create_list)
{
	if (!result)
		lists_add(*(void **)POINTER(3), LIST_REGULAR);
}

CALLBACK(create_immediate_list)
{
	const ze_command_queue_desc_t *desc = POINTER(2);

	if (!result)
		lists_add(*(void **)POINTER(3), desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS ?
							LIST_SYNCHRONOUS :
							LIST_IMMEDIATE);
}

CALLBACK(reset_list)
{
	lists_reset(POINTER(0));
}

CALLBACK(destroy_list)
{
	lists_remove(POINTER(0));
}

static void execute(void *const *params, enum pp_witness_type type, struct pp_witness signal)
{
	struct pp_witness stream = { type, POINTER(0) };
	void **lists = POINTER(2);

	for (uint32_t i = 0; lists && i < ARGUMENT(uint32_t, 1); i++)
		lists_execute(stream, lists[i]);
	pending_submit(stream, (struct pp_gpu_command){ .signal = signal });
}

CALLBACK(execute_on_queue)
{
	execute(params, PP_WITNESS_QUEUE, (struct pp_witness){ PP_WITNESS_FENCE, POINTER(3) });
}

CALLBACK(execute_on_list)
{
	execute(params, PP_WITNESS_LIST, (struct pp_witness){ PP_WITNESS_EVENT, POINTER(3) });
}

CALLBACK(execute_with_parameters)
{
	execute(params, PP_WITNESS_LIST, (struct pp_witness){ PP_WITNESS_EVENT, POINTER(4) });
}

CALLBACK(set_argument)
{
	uint64_t value;

	if (ARGUMENT(size_t, 2) != sizeof(value) || !POINTER(3))
		return;
	memcpy(&value, POINTER(3), sizeof(value));
	lists_note_argument(value, "zeKernelSetArgumentValue");
}

static const struct pp_callbacks callbacks[] = {
#define APPEND(name, ...) { "zeCommandListAppend" #name, append_##name, forget_if_failed },
#include "appends.def"
	{ "zeCommandListAppendEventReset", reset_on_gpu },
	{ "zeCommandListAppendGraphExt", forget_everything },
	{ "zeCommandListAppendWaitOnEvents", wait_on_events, forget_if_failed },
	{ "zeCommandListBeginCaptureIntoGraphExt", capture_graph },
	{ "zeCommandListBeginGraphCaptureExt", capture_graph },
	{ "zeCommandListCreate", .after = create_list },
	{ "zeCommandListCreateImmediate", .after = create_immediate_list },
	{ "zeCommandListDestroy", destroy_list },
	{ "zeCommandListHostSynchronize", .after = forget_if_done },
	{ "zeCommandListImmediateAppendCommandListsExp", execute_on_list, forget_if_failed },
	{ "zeCommandListImmediateAppendCommandListsWithParameters", execute_with_parameters,
	  forget_if_failed },
	{ "zeCommandListReset", reset_list },
	{ "zeCommandQueueDestroy", forget },
	{ "zeCommandQueueExecuteCommandLists", execute_on_queue, forget_if_failed },
	{ "zeCommandQueueSynchronize", .after = forget_if_done },
	{ "zeEventCreate", .after = create_event },
	{ "zeEventDestroy", destroy },
	{ "zeEventHostReset", forget },
	{ "zeEventHostSynchronize", .after = forget_if_done },
	{ "zeEventPoolCreate", .after = create_pool },
	{ "zeEventPoolDestroy", destroy_pool },
	{ "zeEventPoolOpenIpcHandle", .after = open_pool },
	{ "zeEventQueryStatus", .after = forget_if_done },
	{ "zeFenceDestroy", forget },
	{ "zeFenceHostSynchronize", .after = forget_if_done },
	{ "zeFenceQueryStatus", .after = forget_if_done },
	{ "zeFenceReset", forget },
	{ "zeKernelSetArgumentValue", set_argument },
};

void commands_add_hooks(struct pp_hooks *hooks)
{
	pp_hooks_add(hooks, callbacks, ARRAY_SIZE(callbacks));
}
