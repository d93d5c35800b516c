// SPDX-License-Identifier: GPL-2.0
/* Buffer objects: their lifetime, placement and migration. */

#include <linux/dma-buf.h>
#include <linux/dma-resv.h>

#include <drm/drm_drv.h>
#include <drm/drm_prime.h>

#include "simgpu_bo.h"
#include "simgpu_vm.h"

#define SIMGPU_CREATE_FLAGS \
	(DRM_XE_GEM_CREATE_FLAG_DEFER_BACKING | DRM_XE_GEM_CREATE_FLAG_NEEDS_VISIBLE_VRAM)

struct abandoned_store {
	struct list_head link;
	struct simgpu_store store;
};

static int wait_idle(struct simgpu_bo *bo, bool interruptible)
{
	long ret = dma_resv_wait_timeout(bo->base.resv, DMA_RESV_USAGE_BOOKKEEP, interruptible,
					 MAX_SCHEDULE_TIMEOUT);

	return ret < 0 ? ret : 0;
}

static void simgpu_bo_free(struct drm_gem_object *obj)
{
	struct simgpu_device *gpu = to_simgpu(obj->dev);
	struct simgpu_bo *bo = to_simgpu_bo(obj);
	struct abandoned_store *abandoned, *next;

	if (obj->import_attach) {
		dma_resv_lock(obj->resv, NULL);
		simgpu_import_unmap(bo);
		dma_resv_unlock(obj->resv);
		drm_prime_gem_destroy(obj, NULL);
	} else if (bo->store.count) {
		/* An importer's DMA may outlast its attachment. */
		wait_idle(bo, false);
		simgpu_store_free(&bo->store);
	}
	kvfree(bo->cache);
	simgpu_compress_forget(bo);
	list_for_each_entry_safe(abandoned, next, &bo->abandoned, link) {
		simgpu_store_free(&abandoned->store);
		kfree(abandoned);
	}

	mutex_lock(&gpu->objects_lock);
	list_del(&bo->link);
	mutex_unlock(&gpu->objects_lock);

	drm_gem_object_release(obj);
	kfree(bo);
}

static const struct drm_gem_object_funcs simgpu_bo_funcs = {
	.free = simgpu_bo_free,
	.export = simgpu_export,
	.mmap = simgpu_mmap,
	.vm_ops = &simgpu_mmap_ops,
};

/*
 * Returns an object without memory, with its own reservation unless @resv is
 * given. Call between drm_dev_enter() and drm_dev_exit(), and complete the
 * object there, so that simgpu_bo_revoke_all() never sees half of one.
 */
struct simgpu_bo *simgpu_bo_alloc(struct drm_device *drm, u64 size, struct dma_resv *resv)
{
	struct simgpu_device *gpu = to_simgpu(drm);
	struct simgpu_bo *bo = kzalloc(sizeof(*bo), GFP_KERNEL);

	if (!bo)
		return NULL;

	bo->base.funcs = &simgpu_bo_funcs;
	bo->base.resv = resv;
	INIT_LIST_HEAD(&bo->noted_fills);
	INIT_LIST_HEAD(&bo->abandoned);
	drm_gem_private_object_init(drm, &bo->base, size);

	mutex_lock(&gpu->objects_lock);
	list_add_tail(&bo->link, &gpu->objects);
	mutex_unlock(&gpu->objects_lock);
	return bo;
}

/* Tells everyone who knows where @bo lies to stop using that address. */
static int invalidate(struct simgpu_bo *bo, bool interruptible)
{
	simgpu_mmap_zap(bo);
	if (bo->exported)
		dma_buf_invalidate_mappings(bo->exported);
	return wait_idle(bo, interruptible);
}

static bool moves_unannounced(struct simgpu_bo *bo)
{
	return bo->exported && !list_empty(&bo->exported->attachments) &&
	       simfault_is(SIMFAULT_MOVE_NOT_NOTIFIED);
}

/* Keeps @store as long as @bo, so that a stale mapping harms nobody else in the guest. */
static void abandon(struct simgpu_bo *bo, struct simgpu_store *store)
{
	struct abandoned_store *abandoned = kzalloc(sizeof(*abandoned), GFP_KERNEL | __GFP_NOFAIL);

	swap(abandoned->store, *store);
	list_add(&abandoned->link, &bo->abandoned);
	simfault_count_hit();
}

static int move(struct simgpu_bo *bo, unsigned int region)
{
	struct simgpu_device *gpu = to_simgpu(bo->base.dev);
	bool unannounced = moves_unannounced(bo);
	struct simgpu_store store = {};
	int err;

	if (region == SIMGPU_REGION_SYSTEM)
		err = simgpu_store_alloc_pages(&store, bo->base.size);
	else
		err = simgpu_vram_alloc(&gpu->vram[region - 1], &store, bo->base.size);
	if (err)
		return err;

	if (unannounced)
		simgpu_mmap_zap(bo);
	else
		err = invalidate(bo, true);
	if (!err) {
		simgpu_cache_flush(bo);
		simgpu_store_copy(&store, &bo->store);
		swap(store, bo->store);
		bo->region = region;
		if (unannounced || bo->pin_count)
			abandon(bo, &store);
	}
	simgpu_store_free(&store);
	return err;
}

/* Makes &simgpu_bo.store usable wherever it lies, until the lock is dropped. */
int simgpu_bo_populate(struct simgpu_bo *bo)
{
	dma_resv_assert_held(bo->base.resv);

	if (drm_dev_is_unplugged(bo->base.dev))
		return -ENODEV;
	return bo->base.import_attach ? simgpu_import_map(bo) : 0;
}

/*
 * Like simgpu_bo_populate(), but also puts @bo in its preferred place. As in
 * xe, that is VRAM while there is room, and system memory only as a fallback.
 */
int simgpu_bo_validate(struct simgpu_bo *bo)
{
	unsigned long vram = bo->placement & ~BIT(SIMGPU_REGION_SYSTEM);
	unsigned int region;
	int err;

	err = simgpu_bo_populate(bo);
	if (err || bo->base.import_attach || bo->pin_count || bo->region != SIMGPU_REGION_SYSTEM)
		return err;

	for_each_set_bit(region, &vram, BITS_PER_LONG) {
		err = move(bo, region);
		if (err != -ENOMEM)
			return err;
	}

	if (!simgpu_bo_allows_system(bo))
		return -ENOMEM;
	return bo->store.count ? 0 : move(bo, SIMGPU_REGION_SYSTEM);
}

/* To system memory, whether or not its placement allows that. */
int simgpu_bo_evict(struct simgpu_bo *bo)
{
	int err = simgpu_bo_populate(bo);

	if (err || bo->region == SIMGPU_REGION_SYSTEM)
		return err;
	return simgpu_bo_is_held(bo) ? -EINVAL : move(bo, SIMGPU_REGION_SYSTEM);
}

int simgpu_bo_move_to_system(struct simgpu_bo *bo)
{
	return simgpu_bo_allows_system(bo) ? simgpu_bo_evict(bo) : -EINVAL;
}

static struct simgpu_bo *take_next_object(struct simgpu_device *gpu)
{
	struct simgpu_bo *bo, *next;

	guard(mutex)(&gpu->objects_lock);

	list_for_each_entry_safe(bo, next, &gpu->objects, link) {
		list_del_init(&bo->link);
		if (kref_get_unless_zero(&bo->base.refcount))
			return bo;
	}
	return NULL;
}

/*
 * After drm_dev_unplug() nothing new can reach an object's memory. This ends
 * the uses that had begun, since the BAR may next belong to a new binding.
 * Pinned importers were promised their address, and keep it.
 */
void simgpu_bo_revoke_all(struct simgpu_device *gpu)
{
	struct simgpu_bo *bo;

	while ((bo = take_next_object(gpu))) {
		dma_resv_lock(bo->base.resv, NULL);
		if (bo->base.import_attach)
			simgpu_import_unmap(bo);
		else if (bo->pin_count)
			simgpu_mmap_zap(bo);
		else
			invalidate(bo, false);
		dma_resv_unlock(bo->base.resv);
		drm_gem_object_put(&bo->base);
	}
}

static bool create_args_valid(const struct simgpu_device *gpu, const struct drm_xe_gem_create *args)
{
	if (args->extensions || args->handle || simgpu_nonzero(args->pad) ||
	    simgpu_nonzero(args->reserved) || args->flags & ~SIMGPU_CREATE_FLAGS)
		return false;
	if (!args->size || !args->placement || args->placement & ~GENMASK(gpu->model->tiles, 0))
		return false;

	if (args->placement != BIT(SIMGPU_REGION_SYSTEM))
		return IS_ALIGNED(args->size, SIMGPU_VRAM_PAGE) &&
		       args->cpu_caching == DRM_XE_GEM_CPU_CACHING_WC;

	return PAGE_ALIGNED(args->size) &&
	       !(args->flags & DRM_XE_GEM_CREATE_FLAG_NEEDS_VISIBLE_VRAM) &&
	       (args->cpu_caching == DRM_XE_GEM_CPU_CACHING_WB ||
		args->cpu_caching == DRM_XE_GEM_CPU_CACHING_WC);
}

static int create(struct drm_device *drm, struct drm_xe_gem_create *args, struct drm_file *file,
		  u64 private_to)
{
	struct simgpu_bo *bo = simgpu_bo_alloc(drm, args->size, NULL);
	int err;

	if (!bo)
		return -ENOMEM;

	bo->placement = args->placement;
	bo->private_to = private_to;

	dma_resv_lock(bo->base.resv, NULL);
	err = simgpu_bo_validate(bo);
	dma_resv_unlock(bo->base.resv);

	if (!err)
		err = drm_gem_create_mmap_offset(&bo->base);
	if (!err)
		err = drm_gem_handle_create(file, &bo->base, &args->handle);
	drm_gem_object_put(&bo->base);
	return err;
}

int simgpu_bo_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_xe_gem_create *args = data;
	u64 private_to = 0;
	int err, idx;

	if (!create_args_valid(to_simgpu(drm), args))
		return -EINVAL;

	if (args->vm_id) {
		struct simgpu_vm *vm = simgpu_vm_lookup(file, args->vm_id);

		if (!vm)
			return -ENOENT;
		private_to = vm->serial;
		simgpu_vm_put(vm);
	}

	if (!drm_dev_enter(drm, &idx))
		return -ENODEV;
	err = create(drm, args, file, private_to);
	drm_dev_exit(idx);
	return err;
}
