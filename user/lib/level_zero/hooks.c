// SPDX-License-Identifier: MIT
#include <dlfcn.h>

#include <level_zero/layers/zel_tracing_register_cb.h>

#include "handle.h"
#include "hooks.h"

#define LAYER "libze_tracing_layer.so.1"

/* The parameters of a traced call are pointers to its arguments. */
#define EVENT(what, params, ...) \
	(&(struct pp_event){ .type = (what), .context = *(params)->phContext, __VA_ARGS__ })

static void emit(struct pp_hooks *hooks, const struct pp_event *event)
{
	int saved_errno = errno;

	hooks->emit(hooks, event);
	errno = saved_errno;
}

static const void *find_extension(const void *chain, ze_structure_type_t type)
{
	for (const ze_base_desc_t *desc = chain; desc; desc = desc->pNext)
		if (desc->stype == type)
			return desc;
	return NULL;
}

static bool is_import(const void *chain)
{
	return find_extension(chain, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);
}

static bool forbids_compression(const void *chain)
{
	const ze_memory_compression_hints_ext_desc_t *hints =
		find_extension(chain, ZE_STRUCTURE_TYPE_MEMORY_COMPRESSION_HINTS_EXT_DESC);

	return find_extension(chain, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_DESC) ||
	       (hints && hints->flags & ZE_MEMORY_COMPRESSION_HINTS_EXT_FLAG_UNCOMPRESSED);
}

static void list_devices(ze_device_get_params_t *params, ze_result_t result, void *hooks,
			 void **instance)
{
	if (!result && *params->pphDevices && **params->ppCount)
		emit(hooks, &(struct pp_event){ .type = PP_DEVICES_LISTED,
						.driver = *params->phDriver,
						.device = **params->pphDevices });
}

static void alloc_device(ze_mem_alloc_device_params_t *params, ze_result_t result, void *hooks,
			 void **instance)
{
	if (!result)
		emit(hooks,
		     EVENT(PP_ALLOCATED, params, .memory = PEERPROBE_MEMORY_DEVICE,
			   .device = *params->phDevice, .pointer = **params->ppptr,
			   .size = *params->psize,
			   .imported = is_import((*params->pdevice_desc)->pNext),
			   .uncompressed = forbids_compression((*params->pdevice_desc)->pNext)));
}

static void alloc_host(ze_mem_alloc_host_params_t *params, ze_result_t result, void *hooks,
		       void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_ALLOCATED, params, .memory = PEERPROBE_MEMORY_HOST,
				  .pointer = **params->ppptr, .size = *params->psize,
				  .imported = is_import((*params->phost_desc)->pNext)));
}

static void alloc_shared(ze_mem_alloc_shared_params_t *params, ze_result_t result, void *hooks,
			 void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_ALLOCATED, params, .memory = PEERPROBE_MEMORY_SHARED,
				  .device = *params->phDevice, .pointer = **params->ppptr,
				  .size = *params->psize));
}

static void mem_free(ze_mem_free_params_t *params, ze_result_t unset, void *hooks, void **instance)
{
	emit(hooks, EVENT(PP_FREEING, params, .pointer = *params->pptr));
}

static void mem_free_ext(ze_mem_free_ext_params_t *params, ze_result_t unset, void *hooks,
			 void **instance)
{
	emit(hooks, EVENT(PP_FREEING, params, .pointer = *params->pptr));
}

static void map(ze_virtual_mem_map_params_t *params, ze_result_t result, void *hooks,
		void **instance)
{
	if (!result)
		emit(hooks,
		     EVENT(PP_MAPPED, params, .pointer = *params->pptr, .size = *params->psize,
			   .physical = *params->phPhysicalMemory, .offset = *params->poffset));
}

static void unmap(ze_virtual_mem_unmap_params_t *params, ze_result_t unset, void *hooks,
		  void **instance)
{
	emit(hooks, EVENT(PP_UNMAPPING, params, .pointer = *params->pptr, .size = *params->psize));
}

static void get_properties(ze_mem_get_alloc_properties_params_t *params, ze_result_t result,
			   void *hooks, void **instance)
{
	const ze_memory_allocation_properties_t *properties = *params->ppMemAllocProperties;
	const ze_external_memory_export_fd_t *exported;

	/* For an unknown pointer the call succeeds, and leaves the fd as it was. */
	if (result || properties->type == ZE_MEMORY_TYPE_UNKNOWN)
		return;
	exported = find_extension(properties->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);
	if (exported)
		emit(hooks, EVENT(PP_EXPORTED, params, .pointer = *params->pptr, .fd = exported->fd,
				  .object_id = properties->id + 1));
}

static void get_ipc_handle(ze_mem_get_ipc_handle_params_t *params, ze_result_t result, void *hooks,
			   void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_EXPORTED, params, .pointer = *params->pptr,
				  .handle = (*params->ppIpcHandle)->data,
				  .fd = pp_ze_handle_fd((*params->ppIpcHandle)->data)));
}

static void open_ipc_handle(ze_mem_open_ipc_handle_params_t *params, ze_result_t result,
			    void *hooks, void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_IPC_OPENED, params, .pointer = **params->ppptr,
				  .handle = params->phandle->data, .imported = true));
}

static void close_ipc_handle(ze_mem_close_ipc_handle_params_t *params, ze_result_t unset,
			     void *hooks, void **instance)
{
	emit(hooks, EVENT(PP_IPC_CLOSING, params, .pointer = *params->pptr));
}

static void destroy_context(ze_context_destroy_params_t *params, ze_result_t unset, void *hooks,
			    void **instance)
{
	emit(hooks, EVENT(PP_CONTEXT_ENDING, params));
}

#define HOOK(call, when, callback) \
	((struct hook){ "zelTracer" #call "RegisterCallback", ZEL_REGISTER_##when, callback })

struct hook {
	const char *registrar;
	zel_tracer_reg_t when;
	void *callback;
};

static void register_callbacks(void *layer, zel_tracer_handle_t tracer)
{
	const struct hook hooks[] = {
		HOOK(DeviceGet, EPILOGUE, list_devices),
		HOOK(MemAllocDevice, EPILOGUE, alloc_device),
		HOOK(MemAllocHost, EPILOGUE, alloc_host),
		HOOK(MemAllocShared, EPILOGUE, alloc_shared),
		HOOK(MemFree, PROLOGUE, mem_free),
		HOOK(MemFreeExt, PROLOGUE, mem_free_ext),
		HOOK(VirtualMemMap, EPILOGUE, map),
		HOOK(VirtualMemUnmap, PROLOGUE, unmap),
		HOOK(MemGetAllocProperties, EPILOGUE, get_properties),
		HOOK(MemGetIpcHandle, EPILOGUE, get_ipc_handle),
		HOOK(MemOpenIpcHandle, EPILOGUE, open_ipc_handle),
		HOOK(MemCloseIpcHandle, PROLOGUE, close_ipc_handle),
		HOOK(ContextDestroy, PROLOGUE, destroy_context),
	};

	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		ze_result_t (*add)(zel_tracer_handle_t tracer, zel_tracer_reg_t when,
				   void *callback);

		add = dlsym(layer, hooks[i].registrar);
		if (add)
			add(tracer, hooks[i].when, hooks[i].callback);
	}
}

/* The loader's own zelTracerCreate() refuses until zeInit() has returned. The layer does not. */
int pp_hooks_install(struct pp_hooks *hooks)
{
	zel_tracer_desc_t desc = { ZEL_STRUCTURE_TYPE_TRACER_EXP_DESC, NULL, hooks };
	void *layer = dlopen(LAYER, RTLD_NOW | RTLD_NOLOAD);
	zel_pfnGetTracerApiProcAddrTable_t get_table;

	/* The layer refuses any version above its own, and has had this table from the first. */
	get_table = layer ? dlsym(layer, "zelGetTracerApiProcAddrTable") : NULL;
	if (!get_table || get_table(ZE_API_VERSION_1_0, &hooks->layer) ||
	    hooks->layer.pfnCreate(&desc, &hooks->tracer))
		return pp_fail(-EOPNOTSUPP, "Level Zero's tracing layer is not loaded; %s",
			       "install libze1, and set ZE_ENABLE_TRACING_LAYER=1");
	register_callbacks(layer, hooks->tracer);
	hooks->layer.pfnSetEnabled(hooks->tracer, true);
	return 0;
}

void pp_hooks_remove(struct pp_hooks *hooks)
{
	hooks->layer.pfnSetEnabled(hooks->tracer, false);
	hooks->layer.pfnDestroy(hooks->tracer);
}
