/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMGPU_SYNC_H
#define SIMGPU_SYNC_H

#include <linux/types.h>

#define SIMGPU_MAX_SYNCS 16

struct drm_file;
struct drm_syncobj;
struct simgpu_vm;

/**
 * struct simgpu_fence - a user fence: a value to write when work is done
 * @present: the caller asked for one
 * @addr: a CPU address for a bind, a GPU address for a submission
 * @value: what to write
 */
struct simgpu_fence {
	bool present;
	u64 addr;
	u64 value;
};

/**
 * struct simgpu_syncs - what a bind or a submission signals
 * @fence: its user fence
 * @objects: its sync objects
 * @count: entries of @objects in use
 */
struct simgpu_syncs {
	struct simgpu_fence fence;
	struct drm_syncobj *objects[SIMGPU_MAX_SYNCS];
	unsigned int count;
};

int simgpu_syncs_begin(struct simgpu_syncs *syncs, struct drm_file *file,
		       const struct simgpu_vm *vm, u64 array, u32 count);
void simgpu_syncs_end(struct simgpu_syncs *syncs, bool done);

#endif
