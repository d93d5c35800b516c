// SPDX-License-Identifier: MIT
/* Their events have no context, since these functions may take the driver's own handle of it. */
#include <string.h>

#include <level_zero/layers/zel_tracing_register_cb.h>

#include "events.h"
#include "extensions.h"
#include "interpose.h"
#include "level_zero/handle.h"
#include "pending.h"

static struct {
	ze_result_t (*get_handles)(void *context, const void *pointer, uint32_t *count,
				   ze_ipc_mem_handle_t *handles);
	ze_result_t (*open_handles)(void *context, void *device, uint32_t count,
				    ze_ipc_mem_handle_t *handles, uint32_t flags, void **pointer);
	ze_result_t (*begin_capture)(void *list, void *next);
	ze_result_t (*capture_into)(void *list, void *graph, void *next);
} driver;

/* Without @handles, it only counts them. */
static ze_result_t get_handles(void *context, const void *pointer, uint32_t *count,
			       ze_ipc_mem_handle_t *handles)
{
	uint32_t room = count ? *count : 0;
	ze_result_t result = driver.get_handles(context, pointer, count, handles);

	for (uint32_t i = 0; !result && handles && i < room && i < *count; i++)
		events_handle(NULL, &(struct pp_event){
					    PP_EXPORTED, "zexMemGetIpcHandles", .pointer = pointer,
					    .handle = handles[i].data,
					    .fd = pp_ze_handle_fd(handles[i].data), .part = i });
	return result;
}

/* Several handles make one allocation of several dma-bufs, which is not followed. */
static ze_result_t open_handles(void *context, void *device, uint32_t count,
				ze_ipc_mem_handle_t *handles, uint32_t flags, void **pointer)
{
	struct pp_event event = { PP_IMPORTING, "zexMemOpenIpcHandles", .device = device,
				  .imported = true };
	ze_ipc_mem_handle_t handle;
	ze_result_t result;

	if (count != 1 || !handles)
		return driver.open_handles(context, device, count, handles, flags, pointer);
	handle = *handles;
	event.handle = handle.data;
	event.fd = pp_ze_handle_fd(handle.data);
	events_handle(NULL, &event);
	result = driver.open_handles(context, device, count, handles, flags, pointer);
	event.type = result ? PP_NOT_IMPORTED : PP_IPC_OPENED;
	event.pointer = result ? NULL : *pointer;
	events_handle(NULL, &event);
	return result;
}

static ze_result_t begin_capture(void *list, void *next)
{
	pending_stop();
	return driver.begin_capture(list, next);
}

static ze_result_t capture_into(void *list, void *graph, void *next)
{
	pending_stop();
	return driver.capture_into(list, graph, next);
}

static const struct {
	const char *name;
	void *ours;
	void *original; /* where that is kept */
} extensions[] = {
	{ "zexMemGetIpcHandles", get_handles, &driver.get_handles },
	{ "zexMemOpenIpcHandles", open_handles, &driver.open_handles },
	{ "zeCommandListBeginGraphCaptureExp", begin_capture, &driver.begin_capture },
	{ "zeCommandListBeginCaptureIntoGraphExp", capture_into, &driver.capture_into },
};

static void found(ze_driver_get_extension_function_address_params_t *params, ze_result_t result,
		  void *hooks, void **instance)
{
	void **function = *params->pppFunctionAddress;

	if (result || inside_tracer)
		return;
	if (strstr(*params->pname, "Append"))
		pending_expect_unseen();
	for (size_t i = 0; i < ARRAY_SIZE(extensions); i++) {
		void *known = NULL;

		/* Ours can stand for one driver's only. */
		if (!strcmp(*params->pname, extensions[i].name) &&
		    (__atomic_compare_exchange_n((void **)extensions[i].original, &known, *function,
						 false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ||
		     known == *function))
			*function = extensions[i].ours;
	}
}

void extensions_add_hooks(struct pp_hooks *hooks)
{
	static const struct pp_callbacks lookup = { "zeDriverGetExtensionFunctionAddress",
						    .after = found };

	pp_hooks_add(hooks, &lookup, 1);
}
