// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "gpu.h"
#include "level_zero/compression.h"
#include "level_zero/devices.h"
#include "level_zero/offset.h"
#include "site.h"

#define INTEL 0x8086

static ze_driver_handle_t intel_driver;

/* The PCI device id, or 0 for anything but an Intel GPU. */
static unsigned int identify(ze_device_handle_t device)
{
	ze_device_properties_t properties = { .stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES };

	if (!device || pp_ze_load() || pp_ze.zeDeviceGetProperties(device, &properties) ||
	    properties.type != ZE_DEVICE_TYPE_GPU || properties.vendorId != INTEL)
		return 0;
	return properties.deviceId;
}

/* An older GPU may have a second, older runtime. */
static bool may_compress(unsigned int device_id)
{
	return pp_ze_compression_here(device_id, NULL) != PP_NOT_COMPRESSED;
}

static uint8_t add_to_log(ze_driver_handle_t driver, ze_device_handle_t device)
{
	ze_device_properties_t properties = { .stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES };
	struct pp_trace_gpu gpu = {};

	if (pp_ze_load() || pp_ze.zeDeviceGetProperties(device, &properties))
		return 0;
	gpu.address = pp_ze_pci_address(device);
	gpu.loader_version = pp_ze_loader_version();
	if (driver)
		gpu.runtime_version = pp_ze_driver_version(driver);
	snprintf(gpu.model, sizeof(gpu.model), "%s", properties.name);
	if (!(properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED))
		gpu.vram_size = pp_ze_vram_size(device);
	return pp_trace_add_gpu(trace_log, &gpu);
}

void gpu_note_driver(ze_driver_handle_t driver, ze_device_handle_t device)
{
	unsigned int id = identify(device);

	if (id && (!intel_driver || may_compress(id)))
		__atomic_store_n(&intel_driver, driver, __ATOMIC_RELAXED);
	if (id)
		add_to_log(driver, device);
}

uint8_t gpu_use(ze_device_handle_t device)
{
	static __thread struct {
		ze_device_handle_t device;
		uint8_t place;
	} known[PP_TRACE_DEVICES];
	size_t i = 0;

	while (i < ARRAY_SIZE(known) - 1 && known[i].device && known[i].device != device)
		i++;
	if (!device || known[i].device == device)
		return device ? known[i].place : 0;
	known[i].device = device;
	known[i].place = add_to_log(__atomic_load_n(&intel_driver, __ATOMIC_RELAXED), device);
	if (known[i].place)
		trace_log->gpus[known[i].place - 1].used = true;
	return known[i].place;
}

enum pp_compression gpu_compression(ze_device_handle_t device)
{
	ze_driver_handle_t driver = __atomic_load_n(&intel_driver, __ATOMIC_RELAXED);
	unsigned int id = identify(device);

	if (!may_compress(id))
		return PP_NOT_COMPRESSED;
	return pp_ze_compression_here(id, driver ? pp_ze_driver_version(driver).text : NULL);
}

uint64_t gpu_object_id(ze_context_handle_t context, uint64_t address)
{
	return context ? pp_ze_object_id(context, address) : 0;
}

struct pp_runtime gpu_runtime(void)
{
	return (struct pp_runtime){ pp_ze_pools(NULL), gpu_object_id };
}
