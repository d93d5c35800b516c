// SPDX-License-Identifier: MIT
#include "gpu.h"
#include "level_zero/compression.h"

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

void gpu_note_driver(ze_driver_handle_t driver, ze_device_handle_t device)
{
	if (identify(device) && (!intel_driver || may_compress(identify(device))))
		__atomic_store_n(&intel_driver, driver, __ATOMIC_RELAXED);
}

enum pp_compression gpu_compression(ze_device_handle_t device)
{
	ze_driver_handle_t driver = __atomic_load_n(&intel_driver, __ATOMIC_RELAXED);
	unsigned int id = identify(device);

	if (!may_compress(id))
		return PP_NOT_COMPRESSED;
	return pp_ze_compression_here(id, driver ? pp_ze_driver_version(driver).text : NULL);
}
