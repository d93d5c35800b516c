// SPDX-License-Identifier: MIT
/* What a GPU's render node says: its driver's name, and the VRAM of each tile. */
#include <fcntl.h>
#include <i915_drm.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "exporters/xe_abi.h"
#include "read.h"

#define MAX_REGIONS 16

static void add_tile(struct pp_gpu_facts *gpu, uint64_t vram_size)
{
	gpu->tiles++;
	gpu->info.vram_size += vram_size;
}

static bool read_xe_regions(int node, struct pp_gpu_facts *gpu)
{
	struct xe_regions regions = {};

	if (!xe_query_regions(node, &regions))
		return false;
	for (uint32_t i = 0; i < regions.count; i++)
		if (regions.items[i].class == XE_CLASS_VRAM)
			add_tile(gpu, regions.items[i].size);
	return true;
}

static bool read_i915_regions(int node, struct pp_gpu_facts *gpu)
{
	union {
		uint8_t room[sizeof(struct drm_i915_query_memory_regions) +
			     MAX_REGIONS * sizeof(struct drm_i915_memory_region_info)];
		struct drm_i915_query_memory_regions list;
	} reply = {};
	struct drm_i915_query_item item = {
		.query_id = DRM_I915_QUERY_MEMORY_REGIONS,
		.length = sizeof(reply),
		.data_ptr = (uintptr_t)&reply,
	};
	struct drm_i915_query query = { .num_items = 1, .items_ptr = (uintptr_t)&item };

	if (drmIoctl(node, DRM_IOCTL_I915_QUERY, &query) || item.length <= 0)
		return false;
	for (uint32_t i = 0; i < pp_min(reply.list.num_regions, MAX_REGIONS); i++)
		if (reply.list.regions[i].region.memory_class == I915_MEMORY_CLASS_DEVICE)
			add_tile(gpu, reply.list.regions[i].probed_size);
	return true;
}

void pp_read_drm(const struct pp_machine *facts, struct pp_gpu_facts *gpu)
{
	struct pp_text *name = &gpu->interface;
	drmVersionPtr version;
	char path[PATH_MAX];
	int node;

	snprintf(path, sizeof(path), "%s%s", facts->root, gpu->render_node.text);
	node = open(path, O_RDWR | O_CLOEXEC);
	if (node < 0) {
		gpu->open_error = -errno;
		return;
	}
	version = drmGetVersion(node);
	if (version)
		snprintf(name->text, sizeof(name->text), "%s", version->name);
	drmFreeVersion(version);

	if ((!strcmp(name->text, "xe") && read_xe_regions(node, gpu)) ||
	    (!strcmp(name->text, "i915") && read_i915_regions(node, gpu)))
		gpu->info.integrated = !gpu->tiles;
	close(node);
}
