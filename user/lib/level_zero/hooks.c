// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <level_zero/layers/zel_tracing_register_cb.h>

#include "handle.h"
#include "hooks.h"

#define LAYER "libze_tracing_layer.so.1"
#define PHYSICAL_ON_HOST ZE_BIT(1)

/* The parameters of a traced call are pointers to its arguments. */
#define EVENT(what, name, params, ...) \
	(&(struct pp_event){           \
		.type = (what), .call = (name), .context = *(params)->phContext, __VA_ARGS__ })

/* Those of calls from API 1.6 and 1.15, which are newer than the oldest headers we build with. */
struct put_handle_params {
	ze_context_handle_t *phContext;
	ze_ipc_mem_handle_t *phandle;
};

struct handle_from_fd_params {
	ze_context_handle_t *phContext;
	uint64_t *pfd;
	ze_ipc_mem_handle_t **ppIpcHandle;
};

struct handle_with_properties_params {
	ze_context_handle_t *phContext;
	const void **pptr;
	void **ppNext;
	ze_ipc_mem_handle_t **ppIpcHandle;
};

struct physical_properties_params {
	ze_context_handle_t *phContext;
	ze_physical_mem_handle_t *phPhysicalMem;
	ze_base_properties_t **ppMemProperties;
};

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

static void announce_failure(struct pp_hooks *hooks, ze_result_t result)
{
	if (result)
		emit(hooks, &(struct pp_event){ PP_NOT_IMPORTED });
}

static void alloc_device(ze_mem_alloc_device_params_t *params, ze_result_t result, void *hooks,
			 void **instance)
{
	announce_failure(hooks, result);
	if (!result)
		emit(hooks,
		     EVENT(PP_ALLOCATED, "zeMemAllocDevice", params,
			   .memory = PEERPROBE_MEMORY_DEVICE, .device = *params->phDevice,
			   .pointer = **params->ppptr, .size = *params->psize,
			   .imported = is_import((*params->pdevice_desc)->pNext),
			   .uncompressed = forbids_compression((*params->pdevice_desc)->pNext)));
	else if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
		emit(hooks, EVENT(PP_OUT_OF_VRAM, "zeMemAllocDevice", params,
				  .device = *params->phDevice, .size = *params->psize));
}

static void announce_import(struct pp_hooks *hooks, const char *call, const void *desc)
{
	const ze_external_memory_import_fd_t *import =
		find_extension(desc ? ((const ze_base_desc_t *)desc)->pNext : NULL,
			       ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMPORT_FD);

	if (import)
		emit(hooks, &(struct pp_event){ PP_IMPORTING, call, .fd = import->fd });
}

static void before_alloc_device(ze_mem_alloc_device_params_t *params, ze_result_t unset,
				void *hooks, void **instance)
{
	announce_import(hooks, "zeMemAllocDevice", *params->pdevice_desc);
}

static void before_alloc_host(ze_mem_alloc_host_params_t *params, ze_result_t unset, void *hooks,
			      void **instance)
{
	announce_import(hooks, "zeMemAllocHost", *params->phost_desc);
}

static void before_create_physical(ze_physical_mem_create_params_t *params, ze_result_t unset,
				   void *hooks, void **instance)
{
	announce_import(hooks, "zePhysicalMemCreate", *params->pdesc);
}

static void create_physical(ze_physical_mem_create_params_t *params, ze_result_t result,
			    void *hooks, void **instance)
{
	const ze_physical_mem_desc_t *desc = *params->pdesc;

	announce_failure(hooks, result);
	if (!result)
		emit(hooks,
		     EVENT(PP_PHYSICAL_CREATED, "zePhysicalMemCreate", params,
			   .physical = **params->pphPhysicalMemory, .size = desc->size,
			   .memory = desc->flags & PHYSICAL_ON_HOST ? PEERPROBE_MEMORY_HOST :
								      PEERPROBE_MEMORY_DEVICE,
			   .device = *params->phDevice, .imported = is_import(desc->pNext)));
	else if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
		emit(hooks, EVENT(PP_OUT_OF_VRAM, "zePhysicalMemCreate", params,
				  .device = *params->phDevice, .size = desc->size));
}

static void destroy_physical(ze_physical_mem_destroy_params_t *params, ze_result_t unset,
			     void *hooks, void **instance)
{
	emit(hooks, EVENT(PP_PHYSICAL_ENDING, "zePhysicalMemDestroy", params,
			  .physical = *params->phPhysicalMemory));
}

static void get_physical_properties(struct physical_properties_params *params, ze_result_t result,
				    void *hooks, void **instance)
{
	const ze_external_memory_export_fd_t *exported =
		result ? NULL :
			 find_extension((*params->ppMemProperties)->pNext,
					ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);

	if (exported)
		emit(hooks, EVENT(PP_PHYSICAL_EXPORTED, "zePhysicalMemGetProperties", params,
				  .physical = *params->phPhysicalMem, .fd = exported->fd));
}

/* Where xe defers the backing, this is the call that finds no VRAM. */
static void make_resident(ze_context_make_memory_resident_params_t *params, ze_result_t result,
			  void *hooks, void **instance)
{
	if (!result || result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
		emit(hooks, EVENT(result ? PP_OUT_OF_VRAM : PP_MADE_RESIDENT,
				  "zeContextMakeMemoryResident", params,
				  .device = *params->phDevice, .size = *params->psize));
}

static void alloc_host(ze_mem_alloc_host_params_t *params, ze_result_t result, void *hooks,
		       void **instance)
{
	announce_failure(hooks, result);
	if (!result)
		emit(hooks,
		     EVENT(PP_ALLOCATED, "zeMemAllocHost", params, .memory = PEERPROBE_MEMORY_HOST,
			   .pointer = **params->ppptr, .size = *params->psize,
			   .imported = is_import((*params->phost_desc)->pNext)));
}

static void alloc_shared(ze_mem_alloc_shared_params_t *params, ze_result_t result, void *hooks,
			 void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_ALLOCATED, "zeMemAllocShared", params,
				  .memory = PEERPROBE_MEMORY_SHARED, .device = *params->phDevice,
				  .pointer = **params->ppptr, .size = *params->psize));
	else if (result == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY)
		emit(hooks, EVENT(PP_OUT_OF_VRAM, "zeMemAllocShared", params,
				  .device = *params->phDevice, .size = *params->psize));
}

static void mem_free(ze_mem_free_params_t *params, ze_result_t unset, void *hooks, void **instance)
{
	emit(hooks, EVENT(PP_FREEING, "zeMemFree", params, .pointer = *params->pptr));
}

static void mem_free_ext(ze_mem_free_ext_params_t *params, ze_result_t unset, void *hooks,
			 void **instance)
{
	emit(hooks, EVENT(PP_FREEING, "zeMemFreeExt", params, .pointer = *params->pptr));
}

static void map(ze_virtual_mem_map_params_t *params, ze_result_t result, void *hooks,
		void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_MAPPED, "zeVirtualMemMap", params, .pointer = *params->pptr,
				  .size = *params->psize, .physical = *params->phPhysicalMemory,
				  .offset = *params->poffset));
}

static void unmap(ze_virtual_mem_unmap_params_t *params, ze_result_t unset, void *hooks,
		  void **instance)
{
	emit(hooks, EVENT(PP_UNMAPPING, "zeVirtualMemUnmap", params, .pointer = *params->pptr,
			  .size = *params->psize));
}

static void get_properties(ze_mem_get_alloc_properties_params_t *params, ze_result_t result,
			   void *hooks, void **instance)
{
	const ze_memory_allocation_properties_t *properties = *params->ppMemAllocProperties;
	const ze_external_memory_export_win32_handle_t *win32;
	const ze_external_memory_export_fd_t *exported;

	/* For an unknown pointer the call succeeds, and leaves the fd as it was. */
	if (result || properties->type == ZE_MEMORY_TYPE_UNKNOWN)
		return;
	exported = find_extension(properties->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD);
	/* On Linux this gives the fd too. */
	win32 = find_extension(properties->pNext, ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_WIN32);
	if (exported || win32)
		emit(hooks, EVENT(PP_EXPORTED, "zeMemGetAllocProperties", params,
				  .pointer = *params->pptr, .object_id = properties->id + 1,
				  .fd = exported ? exported->fd : (int)(intptr_t)win32->handle));
}

static void get_ipc_handle_with_properties(struct handle_with_properties_params *params,
					   ze_result_t result, void *hooks, void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_EXPORTED, "zeMemGetIpcHandleWithProperties", params,
				  .pointer = *params->pptr, .handle = (*params->ppIpcHandle)->data,
				  .fd = pp_ze_handle_fd((*params->ppIpcHandle)->data)));
}

static void get_ipc_handle_from_fd(struct handle_from_fd_params *params, ze_result_t result,
				   void *hooks, void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_IPC_RECALLED, "zeMemGetIpcHandleFromFileDescriptorExp", params,
				  .handle = (*params->ppIpcHandle)->data));
}

static void put_ipc_handle(struct put_handle_params *params, ze_result_t unset, void *hooks,
			   void **instance)
{
	emit(hooks,
	     EVENT(PP_IPC_PUTTING, "zeMemPutIpcHandle", params, .handle = params->phandle->data));
}

static void before_open_ipc_handle(ze_mem_open_ipc_handle_params_t *params, ze_result_t unset,
				   void *hooks, void **instance)
{
	emit(hooks,
	     EVENT(PP_IMPORTING, "zeMemOpenIpcHandle", params, .handle = params->phandle->data,
		   .fd = pp_ze_handle_fd(params->phandle->data)));
}

static void get_ipc_handle(ze_mem_get_ipc_handle_params_t *params, ze_result_t result, void *hooks,
			   void **instance)
{
	if (!result)
		emit(hooks, EVENT(PP_EXPORTED, "zeMemGetIpcHandle", params,
				  .pointer = *params->pptr, .handle = (*params->ppIpcHandle)->data,
				  .fd = pp_ze_handle_fd((*params->ppIpcHandle)->data)));
}

static void open_ipc_handle(ze_mem_open_ipc_handle_params_t *params, ze_result_t result,
			    void *hooks, void **instance)
{
	emit(hooks, EVENT(result ? PP_NOT_IMPORTED : PP_IPC_OPENED, "zeMemOpenIpcHandle", params,
			  .pointer = result ? NULL : **params->ppptr,
			  .handle = params->phandle->data, .imported = true));
}

static void close_ipc_handle(ze_mem_close_ipc_handle_params_t *params, ze_result_t unset,
			     void *hooks, void **instance)
{
	emit(hooks, EVENT(PP_IPC_CLOSING, "zeMemCloseIpcHandle", params, .pointer = *params->pptr));
}

static void destroy_context(ze_context_destroy_params_t *params, ze_result_t unset, void *hooks,
			    void **instance)
{
	emit(hooks, EVENT(PP_CONTEXT_ENDING, "zeContextDestroy", params));
}

static const struct pp_callbacks callbacks[] = {
	{ "zeDeviceGet", .after = list_devices },
	{ "zeMemAllocDevice", before_alloc_device, alloc_device },
	{ "zeMemAllocHost", before_alloc_host, alloc_host },
	{ "zeMemAllocShared", .after = alloc_shared },
	{ "zeMemFree", mem_free },
	{ "zeMemFreeExt", mem_free_ext },
	{ "zeContextMakeMemoryResident", .after = make_resident },
	{ "zePhysicalMemCreate", before_create_physical, create_physical },
	{ "zePhysicalMemDestroy", destroy_physical },
	{ "zePhysicalMemGetProperties", .after = get_physical_properties },
	{ "zeVirtualMemMap", .after = map },
	{ "zeVirtualMemUnmap", unmap },
	{ "zeMemGetAllocProperties", .after = get_properties },
	{ "zeMemGetIpcHandle", .after = get_ipc_handle },
	{ "zeMemGetIpcHandleWithProperties", .after = get_ipc_handle_with_properties },
	{ "zeMemGetIpcHandleFromFileDescriptorExp", .after = get_ipc_handle_from_fd },
	{ "zeMemPutIpcHandle", put_ipc_handle },
	{ "zeMemOpenIpcHandle", before_open_ipc_handle, open_ipc_handle },
	{ "zeMemCloseIpcHandle", close_ipc_handle },
	{ "zeContextDestroy", destroy_context },
};

static void add_callbacks(struct pp_hooks *hooks, const struct pp_callbacks *entry)
{
	ze_result_t (*add)(zel_tracer_handle_t tracer, zel_tracer_reg_t when, void *callback);
	char registrar[128];

	snprintf(registrar, sizeof(registrar), "zelTracer%sRegisterCallback",
		 entry->call + strlen("ze"));
	add = dlsym(hooks->library, registrar);
	if (add && entry->before)
		add(hooks->tracer, ZEL_REGISTER_PROLOGUE, entry->before);
	if (add && entry->after)
		add(hooks->tracer, ZEL_REGISTER_EPILOGUE, entry->after);
}

void pp_hooks_add(struct pp_hooks *hooks, const struct pp_callbacks *table, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_callbacks(hooks, &table[i]);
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
	hooks->library = layer;
	pp_hooks_add(hooks, callbacks, ARRAY_SIZE(callbacks));
	if (hooks->add_more)
		hooks->add_more(hooks);
	hooks->layer.pfnSetEnabled(hooks->tracer, true);
	return 0;
}

void pp_hooks_remove(struct pp_hooks *hooks)
{
	hooks->layer.pfnSetEnabled(hooks->tracer, false);
	hooks->layer.pfnDestroy(hooks->tracer);
}
