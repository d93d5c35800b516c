/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMGPU_VM_H
#define SIMGPU_VM_H

#include <linux/interval_tree.h>
#include <linux/kref.h>

#include "simgpu_drv.h"

/**
 * struct simgpu_binding - a mapped range of GPU addresses
 * @node: the range, in &simgpu_vm.bindings
 * @obj: the object that is mapped, or NULL for a user pointer
 * @mm: the address space of a user pointer, or NULL for an object
 * @offset: where the range starts in @obj or @mm
 * @read_only: the engine may not write it
 */
struct simgpu_binding {
	struct interval_tree_node node;
	struct drm_gem_object *obj;
	struct mm_struct *mm;
	u64 offset;
	bool read_only;
};

/**
 * struct simgpu_vm - a GPU address space
 * @ref: held by its ID and by each queue
 * @gpu: the device
 * @serial: unique and never zero
 * @long_running: its work may never end, and so may not signal a sync object
 * @bindings: ranges that do not overlap
 * @lock: protects @bindings
 */
struct simgpu_vm {
	struct kref ref;
	struct simgpu_device *gpu;
	u64 serial;
	bool long_running;
	struct rb_root_cached bindings;
	struct mutex lock; /* taken before mmap_lock and reservations */
};

struct simgpu_vm *simgpu_vm_lookup(struct drm_file *file, u32 id);
void simgpu_vm_put(struct simgpu_vm *vm);
struct simgpu_binding *simgpu_vm_find(struct simgpu_vm *vm, u64 start, u64 last);
int simgpu_vm_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int simgpu_vm_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int simgpu_vm_bind_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
