// SPDX-License-Identifier: GPL-2.0
/*
 * The sync array of a bind or a submission. The engine takes reservations and
 * faults pages in, which no dma_fence may depend on. So the ioctl itself waits
 * for its sync objects and for its work, and hands out only signalled fences.
 */

#include <linux/uaccess.h>

#include <drm/drm_syncobj.h>

#include "simgpu_sync.h"
#include "simgpu_vm.h"

static int add_user_fence(struct simgpu_fence *fence, const struct drm_xe_sync *sync)
{
	if (!(sync->flags & DRM_XE_SYNC_FLAG_SIGNAL))
		return -EOPNOTSUPP;
	if (fence->present || !IS_ALIGNED(sync->addr, sizeof(u64)))
		return -EINVAL;

	fence->present = true;
	fence->addr = sync->addr;
	fence->value = sync->timeline_value;
	return 0;
}

static int wait_for_object(struct drm_file *file, u32 handle)
{
	struct dma_fence *fence;
	int err;

	err = drm_syncobj_find_fence(file, handle, 0, 0, &fence);
	if (err)
		return err;

	err = dma_fence_wait(fence, true);
	dma_fence_put(fence);
	return err;
}

static int add_object(struct simgpu_syncs *syncs, struct drm_file *file, const struct simgpu_vm *vm,
		      const struct drm_xe_sync *sync)
{
	struct drm_syncobj *object;

	/* The handle shares its place with an address. */
	if (upper_32_bits(sync->addr))
		return -EINVAL;
	if (!(sync->flags & DRM_XE_SYNC_FLAG_SIGNAL))
		return wait_for_object(file, sync->handle);
	if (vm->long_running)
		return -EOPNOTSUPP;

	object = drm_syncobj_find(file, sync->handle);
	if (!object)
		return -ENOENT;
	syncs->objects[syncs->count++] = object;
	return 0;
}

static int add_sync(struct simgpu_syncs *syncs, struct drm_file *file, const struct simgpu_vm *vm,
		    const struct drm_xe_sync __user *entry)
{
	struct drm_xe_sync sync;

	if (copy_from_user(&sync, entry, sizeof(sync)))
		return -EFAULT;
	if (sync.extensions || simgpu_nonzero(sync.reserved) ||
	    sync.flags & ~DRM_XE_SYNC_FLAG_SIGNAL)
		return -EINVAL;

	switch (sync.type) {
	case DRM_XE_SYNC_TYPE_USER_FENCE:
		return add_user_fence(&syncs->fence, &sync);
	case DRM_XE_SYNC_TYPE_SYNCOBJ:
		return add_object(syncs, file, vm, &sync);
	case DRM_XE_SYNC_TYPE_TIMELINE_SYNCOBJ:
		return -EOPNOTSUPP;
	default:
		return -EINVAL;
	}
}

/* Waits for what must come first. Call it before any work, since a signal restarts the ioctl. */
int simgpu_syncs_begin(struct simgpu_syncs *syncs, struct drm_file *file,
		       const struct simgpu_vm *vm, u64 array, u32 count)
{
	const struct drm_xe_sync __user *entries = u64_to_user_ptr(array);
	int err = 0;

	*syncs = (struct simgpu_syncs){};
	if (count > SIMGPU_MAX_SYNCS)
		return -EOPNOTSUPP;

	for (u32 i = 0; !err && i < count; i++)
		err = add_sync(syncs, file, vm, entries + i);
	if (err)
		simgpu_syncs_end(syncs, false);
	return err;
}

/* Signals the sync objects if the work was @done, and otherwise leaves them as they were. */
void simgpu_syncs_end(struct simgpu_syncs *syncs, bool done)
{
	struct dma_fence *signalled = dma_fence_get_stub();

	for (unsigned int i = 0; i < syncs->count; i++) {
		if (done)
			drm_syncobj_replace_fence(syncs->objects[i], signalled);
		drm_syncobj_put(syncs->objects[i]);
	}
	dma_fence_put(signalled);
}
