// SPDX-License-Identifier: GPL-2.0
/* DRM usage statistics: the sizes of a file's objects, summed by where each lies now. */

#include <drm/drm_print.h>

#include "simgpu_bo.h"

enum heap {
	HEAP_SYSTEM,
	HEAP_GTT,
	HEAP_VRAM,
	HEAP_COUNT = HEAP_VRAM + SIMGPU_MAX_TILES,
};

static const char *const xe_names[HEAP_COUNT] = { "system", "gtt", "vram0", "vram1" };
static const char *const i915_names[HEAP_COUNT] = { "system0", NULL, "local0", "local1" };

/*
 * xe counts system memory as "gtt" once the GPU can reach it. Before that it is "system", as is an
 * import that is not mapped. Neither driver knows where another's memory lies.
 */
static enum heap heap_of(const struct simgpu_bo *bo, bool i915)
{
	if (bo->region != SIMGPU_REGION_SYSTEM)
		return HEAP_VRAM + bo->region - SIMGPU_REGION_VRAM(0);
	return i915 || !bo->store.count ? HEAP_SYSTEM : HEAP_GTT;
}

static void count_object(struct simgpu_bo *bo, bool i915, struct drm_memory_stats *heaps)
{
	struct drm_gem_object *obj = &bo->base;
	struct drm_memory_stats *stats;

	dma_resv_lock(obj->resv, NULL);
	stats = &heaps[heap_of(bo, i915)];
	if (drm_gem_object_is_shared_for_memory_stats(obj))
		stats->shared += obj->size;
	else
		stats->private += obj->size;

	if (bo->store.count) {
		stats->resident += obj->size;
		if (!dma_resv_test_signaled(obj->resv, DMA_RESV_USAGE_BOOKKEEP))
			stats->active += obj->size;
	}
	dma_resv_unlock(obj->resv);
}

/* Returns a reference to the first object whose handle is @handle or above, and sets that. */
static struct drm_gem_object *next_object(struct drm_file *file, int *handle)
{
	struct drm_gem_object *obj;

	guard(spinlock)(&file->table_lock);

	obj = idr_get_next(&file->object_idr, handle);
	if (obj)
		drm_gem_object_get(obj);
	return obj;
}

void simgpu_show_fdinfo(struct drm_printer *printer, struct drm_file *file)
{
	unsigned int tiles = to_simgpu(file->minor->dev)->model->tiles;
	struct drm_memory_stats heaps[HEAP_COUNT] = {};
	bool i915 = simgpu_acts_as_an_i915();
	const char *const *names = i915 ? i915_names : xe_names;
	struct drm_gem_object *obj;

	for (int handle = 0; (obj = next_object(file, &handle)); handle++) {
		count_object(to_simgpu_bo(obj), i915, heaps);
		drm_gem_object_put(obj);
	}

	for (unsigned int heap = 0; heap < HEAP_VRAM + tiles; heap++) {
		enum drm_gem_object_status keys = DRM_GEM_OBJECT_ACTIVE | DRM_GEM_OBJECT_RESIDENT;

		if (i915 || heap == HEAP_SYSTEM)
			keys |= DRM_GEM_OBJECT_PURGEABLE;
		if (names[heap])
			drm_print_memory_stats(printer, &heaps[heap], keys, names[heap]);
	}
}
