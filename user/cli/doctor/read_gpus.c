// SPDX-License-Identifier: MIT
/* The GPUs that Level Zero could drive, whether or not it does. */
#include <stdlib.h>
#include <string.h>

#include "read.h"

int pp_read_gpus(struct pp_machine *facts)
{
	facts->gpus = calloc(facts->function_count + 1, sizeof(*facts->gpus));
	if (!facts->gpus)
		return pp_no_memory();

	for (size_t i = 0; i < facts->function_count; i++)
		facts->gpu_count += pp_gpu_facts_read(facts->root, facts->functions[i].address.text,
						      &facts->gpus[facts->gpu_count]);
	return 0;
}

static struct pp_gpu_facts *find_or_add_gpu(struct pp_machine *facts, const char *address)
{
	if (!pp_find_function(facts, address))
		return NULL;
	for (size_t i = 0; i < facts->gpu_count; i++)
		if (!strcmp(facts->gpus[i].info.address.text, address))
			return &facts->gpus[i];
	pp_gpu_facts_read(facts->root, address, &facts->gpus[facts->gpu_count]);
	return &facts->gpus[facts->gpu_count++];
}

int pp_machine_add_device(struct pp_machine *facts, const struct pp_gpu_info *device)
{
	struct pp_runtime_facts *runtime = &facts->runtime;
	struct pp_gpu_info *devices = reallocarray(runtime->devices, runtime->count + 1,
						   sizeof(*devices));
	struct pp_gpu_facts *gpu = find_or_add_gpu(facts, device->address.text);

	if (!devices)
		return pp_no_memory();
	runtime->devices = devices;
	devices[runtime->count++] = *device;
	if (!gpu || gpu->listed)
		return 0;

	gpu->listed = true;
	gpu->info.name = device->name;
	*strchrnul(gpu->info.name.text, '.') = '\0';
	memcpy(gpu->info.model, device->model, sizeof(device->model));
	gpu->info.device_id = device->device_id ?: gpu->info.device_id;
	gpu->info.integrated = device->integrated;
	/* DRM knows better: Level Zero holds some back, and may show only one tile. */
	gpu->info.vram_size = gpu->info.vram_size ?: device->vram_size;
	return pp_machine_add_card(facts, device);
}
