// SPDX-License-Identifier: MIT
/* The GPUs that Level Zero could drive, whether or not it does. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pci.h"
#include "read.h"

#define BASE_CLASS_DISPLAY 0x03
#define INTEGRATED_ADDRESS "0000:00:02.0"

/* Intel's runtime tells its own i915 by the same file. */
static enum pp_i915_origin read_i915_origin(const struct pp_machine *facts, const char *address)
{
	if (pp_exists(facts, PP_PCI_DEVICES "/%s/drm/card*/prelim_uapi_version", address))
		return PP_I915_INTEL;
	if (strchr(pp_read_word(facts, "/sys/module/i915/taint").text, 'O'))
		return PP_I915_OTHER;
	return PP_I915_UPSTREAM;
}

static struct pp_gpu_facts read_gpu(const struct pp_machine *facts,
				    const struct pp_function *function)
{
	struct pp_gpu_facts gpu = { .function = function, .interface = function->driver };
	const char *address = function->address.text;
	glob_t nodes;

	gpu.info.name = function->address;
	gpu.info.address = function->address;
	gpu.info.kernel_driver = function->driver;
	gpu.info.bar_size = pp_pci_memory_bar_size(facts->root, address);
	gpu.info.integrated = !strcmp(address, INTEGRATED_ADDRESS);
	snprintf(gpu.info.model, sizeof(gpu.info.model), "device %04x:%04x", function->vendor,
		 function->device);

	if (pp_find(facts, &nodes, PP_PCI_DEVICES "/%s/drm/renderD*", address)) {
		snprintf(gpu.render_node.text, sizeof(gpu.render_node.text), "/dev/dri/%s",
			 basename(nodes.gl_pathv[0]));
		pp_read_drm(facts, &gpu);
	}
	globfree(&nodes);
	if (!strcmp(gpu.interface.text, "i915"))
		gpu.i915 = read_i915_origin(facts, address);
	return gpu;
}

int pp_read_gpus(struct pp_machine *facts)
{
	facts->gpus = calloc(facts->function_count + 1, sizeof(*facts->gpus));
	if (!facts->gpus)
		return pp_no_memory();

	for (size_t i = 0; i < facts->function_count; i++) {
		const struct pp_function *function = &facts->functions[i];
		struct pp_gpu_facts gpu = read_gpu(facts, function);
		bool display = function->class >> 8 == BASE_CLASS_DISPLAY;

		/* A virtual function without a render node is meant for a guest. */
		if (!*gpu.render_node.text &&
		    pp_exists(facts, PP_PCI_DEVICES "/%s/physfn", function->address.text))
			continue;
		if (!strcmp(gpu.interface.text, "xe") || !strcmp(gpu.interface.text, "i915") ||
		    (display && function->vendor == PP_VENDOR_INTEL))
			facts->gpus[facts->gpu_count++] = gpu;
	}
	return 0;
}

static struct pp_gpu_facts *find_or_add_gpu(struct pp_machine *facts, const char *address)
{
	const struct pp_function *function = pp_find_function(facts, address);

	if (!function)
		return NULL;
	for (size_t i = 0; i < facts->gpu_count; i++)
		if (facts->gpus[i].function == function)
			return &facts->gpus[i];
	facts->gpus[facts->gpu_count] = read_gpu(facts, function);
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
	gpu->info.integrated = device->integrated;
	/* DRM knows better: Level Zero holds some back, and may show only one tile. */
	gpu->info.vram_size = gpu->info.vram_size ?: device->vram_size;
	return 0;
}
