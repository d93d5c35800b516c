// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "judge/packages.h"
#include "loader.h"

#define LOADER "libze_loader.so.1"
#define RUNTIME_STEM "libze_intel_gpu.so."

/* From API 1.10, which is newer than the oldest headers that we build with. */
#define STRUCTURE_TYPE_INIT_DRIVERS 0x00020021
#define INIT_DRIVERS_GPU 1

struct init_drivers_desc {
	uint32_t stype;
	const void *next;
	uint32_t flags;
};

struct pp_ze_functions pp_ze;

static ze_result_t (*init_drivers)(uint32_t *count, ze_driver_handle_t *drivers,
				   struct init_drivers_desc *desc);
static ze_result_t (*put_handle)(ze_context_handle_t context, ze_ipc_mem_handle_t handle);
static ze_result_t (*handle_from_fd)(ze_context_handle_t context, uint64_t fd,
				     ze_ipc_mem_handle_t *handle);
static ze_result_t (*translate_handle)(int type, void *handle, void **native);
static char load_failure[256];

static const char *loader_package(void)
{
	return pp_package_name(pp_distribution(""), PP_PACKAGE_LOADER);
}

static void *require(void *loader, const char *name)
{
	void *function = dlsym(loader, name);

	if (!function)
		snprintf(load_failure, sizeof(load_failure),
			 "the Level Zero loader is too old to have %s; install %s 1.8 or later",
			 name, loader_package());
	return function;
}

static void load_once(void)
{
	void *loader = dlopen(LOADER, RTLD_NOW);

	if (!loader) {
		snprintf(load_failure, sizeof(load_failure),
			 "there is no Level Zero loader (%s); install %s", dlerror(),
			 loader_package());
		return;
	}
#define FUNCTION(name) (pp_ze.name = require(loader, #name))
#include "functions.h"
	init_drivers = dlsym(loader, "zeInitDrivers");
	put_handle = dlsym(loader, "zeMemPutIpcHandle");
	handle_from_fd = dlsym(loader, "zeMemGetIpcHandleFromFileDescriptorExp");
	translate_handle = dlsym(loader, "zelLoaderTranslateHandle");
}

int pp_ze_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_once);
	return *load_failure ? pp_fail(-ENODEV, "%s", load_failure) : 0;
}

/* A runtime that opens no GPU cannot be asked, but its file is named after its version. */
static void read_runtime(struct pp_gpu_stack *stack)
{
	void *runtime = dlopen(RUNTIME_STEM "1", RTLD_LAZY);
	struct pp_text *version = &stack->runtime_version;
	char path[PATH_MAX], *name;
	struct link_map *map;

	if (!runtime) {
		snprintf(stack->runtime_failure, sizeof(stack->runtime_failure), "%s", dlerror());
		return;
	}
	if (!dlinfo(runtime, RTLD_DI_LINKMAP, &map) && realpath(map->l_name, path)) {
		name = strstr(path, RUNTIME_STEM "1.");
		if (name)
			snprintf(version->text, sizeof(version->text), "%s",
				 name + strlen(RUNTIME_STEM));
	}
	dlclose(runtime);
}

void pp_ze_read_stack(struct pp_gpu_stack *stack, const char *runtime_version)
{
	pp_gpu_stack_read(stack);
	if (pp_ze_load())
		snprintf(stack->loader_failure, sizeof(stack->loader_failure), "%s", load_failure);
	else if (runtime_version)
		snprintf(stack->runtime_version.text, sizeof(stack->runtime_version.text), "%s",
			 runtime_version);
	else
		read_runtime(stack);
	stack->lacks_file = strstr(stack->loader_failure, strerror(ENOENT)) ||
			    strstr(stack->runtime_failure, strerror(ENOENT));
}

int pp_ze_need_context(ze_context_handle_t context)
{
	return context ? pp_ze_load() :
			 pp_fail(-EINVAL, "a Level Zero context is needed, not NULL");
}

void *pp_ze_native_context(ze_context_handle_t context)
{
	void *native = NULL;

	if (!translate_handle || translate_handle(ZEL_HANDLE_CONTEXT, context, &native))
		return context;
	return native;
}

int pp_ze_put_handle(ze_context_handle_t context, const char *handle)
{
	return put_handle && !pp_ze_watched("zeMemPutIpcHandle",
					    put_handle(context, pp_ze_handle(handle))) ?
		       0 :
		       -EOPNOTSUPP;
}

bool pp_ze_has_handle(ze_context_handle_t context, uint64_t fd)
{
	ze_ipc_mem_handle_t handle;

	return handle_from_fd && !pp_ze_watched("zeMemGetIpcHandleFromFileDescriptorExp",
						handle_from_fd(context, fd, &handle));
}

void *pp_ze_optional(const char *name)
{
	return dlsym(dlopen(LOADER, RTLD_NOW), name);
}

static uint32_t find_drivers(ze_driver_handle_t *drivers, uint32_t capacity)
{
	struct init_drivers_desc desc = { STRUCTURE_TYPE_INIT_DRIVERS, NULL, INIT_DRIVERS_GPU };
	uint32_t count = 0;

	if (init_drivers && !pp_ze_watched("zeInitDrivers", init_drivers(&count, NULL, &desc)) &&
	    count) {
		count = pp_min(count, capacity);
		return pp_ze_watched("zeInitDrivers", init_drivers(&count, drivers, &desc)) ? 0 :
											      count;
	}

	/* A driver older than its loader answers only to zeInit(). */
	count = 0;
	if (pp_ze_try(zeInit, ZE_INIT_FLAG_GPU_ONLY) || pp_ze_try(zeDriverGet, &count, NULL))
		return 0;
	count = pp_min(count, capacity);
	return pp_ze_try(zeDriverGet, &count, drivers) ? 0 : count;
}

int pp_ze_init(ze_driver_handle_t *drivers, uint32_t capacity)
{
	int err = pp_ze_load();

	if (err)
		return err;
	return (int)find_drivers(drivers, capacity) ?:
		       pp_fail(-ENODEV, "Level Zero has no driver for any GPU here");
}

int pp_ze_check(ze_result_t result, const char *call)
{
	static const struct {
		ze_result_t result;
		int err;
		const char *text;
	} known[] = {
		{ ZE_RESULT_NOT_READY, -ETIMEDOUT, "the GPU did not finish" },
		{ ZE_RESULT_ERROR_DEVICE_LOST, -EIO, "the device was lost" },
		{ ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY, -ENOMEM, "out of host memory" },
		{ ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, -ENOMEM, "out of device memory" },
		{ ZE_RESULT_ERROR_UNSUPPORTED_SIZE, -ENOMEM, "the size is not supported" },
		{ ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, -EOPNOTSUPP,
		  "the driver does not offer it" },
		{ ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION, -EOPNOTSUPP,
		  "an option is unsupported" },
		{ ZE_RESULT_ERROR_INVALID_ARGUMENT, -EINVAL, "an argument is invalid" },
	};

	if (result == ZE_RESULT_SUCCESS)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (known[i].result == result)
			return pp_fail(known[i].err, "%s: %s", call, known[i].text);
	return pp_fail(-EIO, "%s: error %#x", call, result);
}

struct pp_text pp_ze_loader_version(void)
{
	zel_component_version_t components[8];
	struct pp_text version = {};
	size_t count = 0;

	if (pp_ze_try(zelLoaderGetVersions, &count, NULL) || count > ARRAY_SIZE(components) ||
	    pp_ze_try(zelLoaderGetVersions, &count, components))
		return version;
	for (size_t i = 0; i < count; i++) {
		zel_version_t *number = &components[i].component_lib_version;

		if (!strcmp(components[i].component_name, "loader"))
			snprintf(version.text, sizeof(version.text), "%d.%d.%d", number->major,
				 number->minor, number->patch);
	}
	return version;
}

struct pp_text pp_ze_driver_version(ze_driver_handle_t driver)
{
	ze_driver_properties_t properties = { .stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES };
	ze_result_t (*get_string)(ze_driver_handle_t driver, char *text, size_t *size) = NULL;
	struct pp_text version = {};
	size_t size = 0;

	if (!pp_ze_try(zeDriverGetExtensionFunctionAddress, driver, "zeIntelGetDriverVersionString",
		       (void **)&get_string) &&
	    !get_string(driver, NULL, &size) && size < sizeof(version.text) &&
	    !get_string(driver, version.text, &size))
		return version;

	if (!pp_ze_try(zeDriverGetProperties, driver, &properties))
		snprintf(version.text, sizeof(version.text), "%#x", properties.driverVersion);
	return version;
}

struct pp_text pp_ze_pci_address(ze_device_handle_t device)
{
	ze_pci_ext_properties_t pci = { .stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES };
	struct pp_text address = {};

	if (device && !pp_ze_try(zeDevicePciGetPropertiesExt, device, &pci))
		snprintf(address.text, sizeof(address.text), "%04x:%02x:%02x.%x",
			 pci.address.domain, pci.address.bus, pci.address.device,
			 pci.address.function);
	return address;
}
