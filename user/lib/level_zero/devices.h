/* SPDX-License-Identifier: MIT */
#ifndef PP_LEVEL_ZERO_DEVICES_H
#define PP_LEVEL_ZERO_DEVICES_H

#include "base/gpu_info.h"
#include "loader.h"

struct pp_ze_device {
	struct pp_gpu_info info;
	ze_driver_handle_t driver;
	ze_device_handle_t handle;
	uint64_t max_allocation;
	int tile; /* which one it is, or -1 for a whole card */
	uint32_t tiles; /* how many sub-devices it has */
};

/* Find a device by a name as peerprobe_gpu_open() takes it, with the same errors. */
int pp_ze_find_device(const char *name, struct pp_ze_device *device);

#ifndef PP_NO_LEVEL_ZERO
/* Which tile of its card the device is, or -1 for a whole card. */
int pp_ze_tile_number(const ze_device_properties_t *properties);
uint64_t pp_ze_vram_size(ze_device_handle_t device);
#endif

/**
 * pp_gpus_all_opened() - initialise Level Zero, and see that it left no discrete Intel GPU out
 *
 * A GPU that the user hid or gave to a guest does not count.
 *
 * Return: 0, or -ENODEV with a message that names the GPU, the cause and its remedy.
 */
int pp_gpus_all_opened(void);

#endif
