// SPDX-License-Identifier: GPL-2.0
/* The products that simgpu can present, and the queries that describe them. */

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "simgpu_drv.h"

#define SIMGPU_EUS_PER_SUBSLICE 8
#define SIMGPU_THREADS_PER_EU 8

/* Keys of the hardware configuration table that GuC firmware provides. */
enum {
	HWCONFIG_SLICES = 1,
	HWCONFIG_SUBSLICES = 2,
	HWCONFIG_EUS_PER_SUBSLICE = 3,
	HWCONFIG_THREADS_PER_EU = 15,
	HWCONFIG_CONTEXT_SAVE_MIB = 62,
};

static const struct simgpu_model simgpu_models[] = {
	{
		/* Arc B580 */
		.name = "arc",
		.device_id = 0xe20b,
		.ip_major = 20,
		.ip_minor = 1,
		.va_bits = 48,
		.tiles = 1,
		.slices = 5,
		.subslices = 20,
		.engine_classes = BIT(DRM_XE_ENGINE_CLASS_RENDER) | BIT(DRM_XE_ENGINE_CLASS_COPY) |
				  BIT(DRM_XE_ENGINE_CLASS_COMPUTE),
	},
	{
		/* Data Center GPU Max 1550 */
		.name = "max",
		.device_id = 0x0bd5,
		.revision = 0x2f,
		.va_bits = 57,
		.tiles = 2,
		.slices = 4,
		.subslices = 64,
		.engine_classes = BIT(DRM_XE_ENGINE_CLASS_COPY) | BIT(DRM_XE_ENGINE_CLASS_COMPUTE),
	},
};

const struct simgpu_model *simgpu_model_find(const char *name)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(simgpu_models); i++)
		if (!strcmp(name, simgpu_models[i].name))
			return &simgpu_models[i];
	return NULL;
}

bool simgpu_has_engine(const struct simgpu_device *gpu,
		       const struct drm_xe_engine_class_instance *engine)
{
	return engine->engine_class < BITS_PER_LONG &&
	       (gpu->model->engine_classes & BIT(engine->engine_class)) &&
	       engine->gt_id < gpu->model->tiles && !engine->engine_instance && !engine->pad;
}

/* Each query writes its reply into a zeroed page and returns the size. */
typedef size_t simgpu_query_fn(struct simgpu_device *gpu, void *reply);

static size_t query_engines(struct simgpu_device *gpu, void *reply)
{
	struct drm_xe_query_engines *list = reply;
	unsigned int tile, class;

	for (tile = 0; tile < gpu->model->tiles; tile++) {
		for_each_set_bit(class, &gpu->model->engine_classes, BITS_PER_LONG) {
			struct drm_xe_engine *engine = &list->engines[list->num_engines++];

			engine->instance.engine_class = class;
			engine->instance.gt_id = tile;
		}
	}
	return struct_size(list, engines, list->num_engines);
}

static size_t query_mem_regions(struct simgpu_device *gpu, void *reply)
{
	struct drm_xe_query_mem_regions *list = reply;
	struct drm_xe_mem_region *region = list->mem_regions;
	unsigned int tile;

	region->mem_class = DRM_XE_MEM_REGION_CLASS_SYSMEM;
	region->instance = SIMGPU_REGION_SYSTEM;
	region->min_page_size = PAGE_SIZE;
	region->total_size = (u64)totalram_pages() << PAGE_SHIFT;

	for (tile = 0; tile < gpu->model->tiles; tile++) {
		region++;
		region->mem_class = DRM_XE_MEM_REGION_CLASS_VRAM;
		region->instance = SIMGPU_REGION_VRAM(tile);
		region->min_page_size = SIMGPU_VRAM_PAGE;
		region->total_size = gpu->vram[tile].size;
		region->used = READ_ONCE(gpu->vram[tile].used);
		region->cpu_visible_size = region->total_size;
		region->cpu_visible_used = region->used;
	}
	list->num_mem_regions = 1 + gpu->model->tiles;
	return struct_size(list, mem_regions, list->num_mem_regions);
}

static size_t query_config(struct simgpu_device *gpu, void *reply)
{
	struct drm_xe_query_config *config = reply;
	u64 *info = config->info;

	info[DRM_XE_QUERY_CONFIG_REV_AND_DEVICE_ID] = gpu->model->revision << 16 |
						      gpu->model->device_id;
	info[DRM_XE_QUERY_CONFIG_FLAGS] = DRM_XE_QUERY_CONFIG_FLAG_HAS_VRAM;
	info[DRM_XE_QUERY_CONFIG_MIN_ALIGNMENT] = SIMGPU_VRAM_PAGE;
	info[DRM_XE_QUERY_CONFIG_VA_BITS] = gpu->model->va_bits;
	info[DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY] = SIMGPU_MAX_PRIORITY;
	config->num_params = DRM_XE_QUERY_CONFIG_MAX_EXEC_QUEUE_PRIORITY + 1;
	return struct_size(config, info, config->num_params);
}

static size_t query_gt_list(struct simgpu_device *gpu, void *reply)
{
	struct drm_xe_query_gt_list *list = reply;
	u64 regions = GENMASK_ULL(gpu->model->tiles, 0);
	unsigned int tile;

	for (tile = 0; tile < gpu->model->tiles; tile++) {
		struct drm_xe_gt *gt = &list->gt_list[list->num_gt++];

		gt->type = DRM_XE_QUERY_GT_TYPE_MAIN;
		gt->tile_id = tile;
		gt->gt_id = tile;
		gt->reference_clock = SIMGPU_CLOCK_HZ;
		gt->near_mem_regions = BIT_ULL(SIMGPU_REGION_VRAM(tile));
		gt->far_mem_regions = regions & ~gt->near_mem_regions;
		gt->ip_ver_major = gpu->model->ip_major;
		gt->ip_ver_minor = gpu->model->ip_minor;
	}
	return struct_size(list, gt_list, list->num_gt);
}

static size_t query_hwconfig(struct simgpu_device *gpu, void *reply)
{
	/* Key, number of values, value. */
	const u32 table[][3] = {
		{ HWCONFIG_SLICES, 1, gpu->model->slices },
		{ HWCONFIG_SUBSLICES, 1, gpu->model->subslices },
		{ HWCONFIG_EUS_PER_SUBSLICE, 1, SIMGPU_EUS_PER_SUBSLICE },
		{ HWCONFIG_THREADS_PER_EU, 1, SIMGPU_THREADS_PER_EU },
		{ HWCONFIG_CONTEXT_SAVE_MIB, 1, 1 },
	};

	memcpy(reply, table, sizeof(table));
	return sizeof(table);
}

static void *add_topology(void *at, u16 tile, u16 type, unsigned int units)
{
	struct drm_xe_query_topology_mask *topology = at;
	__le64 mask = cpu_to_le64(GENMASK_ULL(units - 1, 0));

	topology->gt_id = tile;
	topology->type = type;
	topology->num_bytes = sizeof(mask);
	memcpy(topology->mask, &mask, sizeof(mask));
	return topology->mask + sizeof(mask);
}

static size_t query_topology(struct simgpu_device *gpu, void *reply)
{
	const struct simgpu_model *model = gpu->model;
	unsigned int tile;
	void *at = reply;

	for (tile = 0; tile < model->tiles; tile++) {
		if (model->engine_classes & BIT(DRM_XE_ENGINE_CLASS_RENDER))
			at = add_topology(at, tile, DRM_XE_TOPO_DSS_GEOMETRY, model->subslices);
		at = add_topology(at, tile, DRM_XE_TOPO_DSS_COMPUTE, model->subslices);
		at = add_topology(at, tile, DRM_XE_TOPO_SIMD16_EU_PER_DSS, SIMGPU_EUS_PER_SUBSLICE);
	}
	return at - reply;
}

static simgpu_query_fn *const simgpu_queries[] = {
	[DRM_XE_DEVICE_QUERY_ENGINES] = query_engines,
	[DRM_XE_DEVICE_QUERY_MEM_REGIONS] = query_mem_regions,
	[DRM_XE_DEVICE_QUERY_CONFIG] = query_config,
	[DRM_XE_DEVICE_QUERY_GT_LIST] = query_gt_list,
	[DRM_XE_DEVICE_QUERY_HWCONFIG] = query_hwconfig,
	[DRM_XE_DEVICE_QUERY_GT_TOPOLOGY] = query_topology,
};

/* A size of zero asks for the size; any other must be exact. */
static int send_reply(struct drm_xe_device_query *args, const void *reply, size_t size)
{
	if (!args->size) {
		args->size = size;
		return 0;
	}
	if (args->size != size)
		return -EINVAL;
	if (copy_to_user(u64_to_user_ptr(args->data), reply, size))
		return -EFAULT;
	return 0;
}

/* The one query that takes input. */
static int query_engine_cycles(struct simgpu_device *gpu, struct drm_xe_device_query *args)
{
	struct drm_xe_query_engine_cycles cycles = {};

	if (args->size != sizeof(cycles))
		return send_reply(args, &cycles, sizeof(cycles));

	if (copy_from_user(&cycles, u64_to_user_ptr(args->data), args->size))
		return -EFAULT;
	if (!simgpu_has_engine(gpu, &cycles.eci))
		return -EINVAL;

	if (cycles.clockid == CLOCK_MONOTONIC_RAW)
		cycles.cpu_timestamp = ktime_get_raw_ns();
	else if (cycles.clockid == CLOCK_MONOTONIC)
		cycles.cpu_timestamp = ktime_get_ns();
	else
		return -EINVAL;

	cycles.engine_cycles = simgpu_timestamp();
	cycles.width = 64;
	cycles.cpu_delta = 0;
	return send_reply(args, &cycles, sizeof(cycles));
}

int simgpu_query_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct simgpu_device *gpu = to_simgpu(drm);
	struct drm_xe_device_query *args = data;
	void *reply;
	int err;

	if (args->extensions || simgpu_nonzero(args->reserved))
		return -EINVAL;
	if (args->query == DRM_XE_DEVICE_QUERY_ENGINE_CYCLES)
		return query_engine_cycles(gpu, args);
	if (args->query >= ARRAY_SIZE(simgpu_queries))
		return -EINVAL;

	reply = kzalloc(PAGE_SIZE, GFP_KERNEL);
	if (!reply)
		return -ENOMEM;

	err = send_reply(args, reply, simgpu_queries[args->query](gpu, reply));
	kfree(reply);
	return err;
}
