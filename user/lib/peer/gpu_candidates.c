// SPDX-License-Identifier: MIT
/* Apart from candidates.c, which reads only sysfs. */
#include <stdio.h>
#include <stdlib.h>

#include "candidates.h"
#include "level_zero/devices.h"

int pp_candidates_add_gpus(struct pp_candidates *list)
{
	struct pp_candidate gpu = { PP_PEER_GPU };
	struct pp_ze_device device;

	if (list->count && list->items[list->count - 1].type == PP_PEER_GPU)
		return 0;
	for (size_t i = 0;
	     !peerprobe_gpu_list(i, gpu.name) && !pp_ze_find_device(gpu.name, &device); i++) {
		struct pp_candidate *items = reallocarray(list->items, list->count + 1,
							  sizeof(*items));

		if (!items)
			return pp_no_memory();
		gpu.address = device.info.address;
		gpu.unlikely = device.info.integrated;
		list->items = items;
		items[list->count++] = gpu;
	}
	return 0;
}
