// SPDX-License-Identifier: MIT
/* The doctor's only calls into Level Zero. They make no context, and allocate nothing. */
#include <stdio.h>

#include "level_zero/compression.h"
#include "level_zero/devices.h"
#include "read.h"

int pp_ask_level_zero(struct pp_machine *facts)
{
	struct pp_runtime_facts *runtime = &facts->runtime;
	char name[PEERPROBE_NAME_SIZE];
	struct pp_ze_device device;
	int err;

	do {
		err = peerprobe_gpu_list(runtime->count, name) ?: pp_ze_find_device(name, &device);
		err = err ?: pp_machine_add_device(facts, &device.info);
	} while (!err);
	if (err == -ENOMEM)
		return err;

	if (!runtime->count) {
		runtime->error = err;
		snprintf(runtime->message, sizeof(runtime->message), "%s", peerprobe_error());
	}
	pp_ze_read_stack(&facts->stack,
			 runtime->count ? runtime->devices[0].runtime_version.text : NULL);
	runtime->compression_off = pp_ze_compression_is_off();
	if (!pp_ze_load())
		runtime->loader_version = pp_ze_loader_version();
	return 0;
}
