// SPDX-License-Identifier: GPL-2.0
/*
 * GPU address spaces. There are no page tables: the engine looks a binding up
 * at each access, so nothing here changes when the memory behind it moves.
 */

#include <linux/dma-resv.h>
#include <linux/pagemap.h>
#include <linux/sched/mm.h>
#include <linux/uaccess.h>

#include "simgpu_bo.h"
#include "simgpu_queue.h"
#include "simgpu_vm.h"

#define SIMGPU_VM_FLAGS (DRM_XE_VM_CREATE_FLAG_SCRATCH_PAGE | DRM_XE_VM_CREATE_FLAG_LR_MODE)

#define SIMGPU_BIND_FLAGS                                               \
	(DRM_XE_VM_BIND_FLAG_READONLY | DRM_XE_VM_BIND_FLAG_IMMEDIATE | \
	 DRM_XE_VM_BIND_FLAG_DUMPABLE)

#define SIMGPU_MAX_BINDS 1024

static atomic64_t simgpu_vm_serial;

static void binding_free(struct simgpu_binding *binding)
{
	if (!binding)
		return;
	if (binding->mm)
		mmdrop(binding->mm);
	drm_gem_object_put(binding->obj);
	kfree(binding);
}

/* Returns the lowest binding that overlaps a range. */
struct simgpu_binding *simgpu_vm_find(struct simgpu_vm *vm, u64 start, u64 last)
{
	struct interval_tree_node *node;

	node = interval_tree_iter_first(&vm->bindings, start, last);
	return node ? container_of(node, struct simgpu_binding, node) : NULL;
}

/* Makes sure that no binding has bytes both below @addr and at it. */
static int split_at(struct simgpu_vm *vm, u64 addr)
{
	struct simgpu_binding *low = simgpu_vm_find(vm, addr, addr), *high;

	if (!low || low->node.start == addr)
		return 0;

	high = kmemdup(low, sizeof(*low), GFP_KERNEL);
	if (!high)
		return -ENOMEM;

	if (high->obj)
		drm_gem_object_get(high->obj);
	else
		mmgrab(high->mm);
	high->offset += addr - low->node.start;
	high->node.start = addr;

	interval_tree_remove(&low->node, &vm->bindings);
	low->node.last = addr - 1;
	interval_tree_insert(&low->node, &vm->bindings);
	interval_tree_insert(&high->node, &vm->bindings);
	return 0;
}

static void remove_bindings(struct simgpu_vm *vm, u64 start, u64 last)
{
	struct simgpu_binding *binding;

	while ((binding = simgpu_vm_find(vm, start, last))) {
		interval_tree_remove(&binding->node, &vm->bindings);
		binding_free(binding);
	}
}

/* Empties a range, and maps @binding there unless it is NULL. */
static int replace_range(struct simgpu_vm *vm, u64 start, u64 size, struct simgpu_binding *binding)
{
	int err;

	guard(mutex)(&vm->lock);

	err = split_at(vm, start) ?: split_at(vm, start + size);
	if (err)
		return err;

	remove_bindings(vm, start, start + size - 1);
	if (binding) {
		binding->node.start = start;
		binding->node.last = start + size - 1;
		interval_tree_insert(&binding->node, &vm->bindings);
	}
	return 0;
}

static int prepare_object(struct simgpu_vm *vm, struct drm_file *file,
			  const struct drm_xe_vm_bind_op *op, struct simgpu_binding *binding)
{
	struct simgpu_bo *bo;
	int err;

	binding->obj = drm_gem_object_lookup(file, op->obj);
	if (!binding->obj)
		return -ENOENT;

	bo = to_simgpu_bo(binding->obj);
	if (op->range > bo->base.size || op->obj_offset > bo->base.size - op->range ||
	    (bo->private_to && bo->private_to != vm->serial))
		return -EINVAL;

	err = dma_resv_lock_interruptible(bo->base.resv, NULL);
	if (err)
		return err;
	err = simgpu_bo_validate(bo);
	if (!err)
		simgpu_compress_bind(bo, op);
	dma_resv_unlock(bo->base.resv);
	return err;
}

/*
 * The pages are looked up again at each access. Checking them now matters
 * because -EFAULT is how the runtime learns that memory is read-only.
 */
static int prepare_userptr(const struct drm_xe_vm_bind_op *op, struct simgpu_binding *binding)
{
	char __user *start = u64_to_user_ptr(op->userptr);

	if (!access_ok(start, op->range))
		return -EFAULT;
	if (binding->read_only ? fault_in_readable(start, op->range) :
				 fault_in_safe_writeable(start, op->range))
		return -EFAULT;

	binding->mm = current->mm;
	mmgrab(binding->mm);
	return 0;
}

static int check_op(const struct simgpu_device *gpu, const struct drm_xe_vm_bind_op *op)
{
	bool needs_object = op->op == DRM_XE_VM_BIND_OP_MAP;
	u64 limit = BIT_ULL(gpu->model->va_bits);
	u32 flags = SIMGPU_BIND_FLAGS;

	if (simfault_is(SIMFAULT_EXPORT_COMPRESSED))
		flags |= SIMGPU_BIND_DECOMPRESS;
	if (op->op > DRM_XE_VM_BIND_OP_MAP_USERPTR)
		return -EOPNOTSUPP;

	if (op->extensions || op->pad || op->pad2 || simgpu_nonzero(op->reserved) ||
	    op->flags & ~flags || op->prefetch_mem_region_instance || !!op->obj != needs_object)
		return -EINVAL;
	if (!op->range || op->range > limit || op->addr > limit - op->range ||
	    !PAGE_ALIGNED(op->addr | op->range | op->obj_offset))
		return -EINVAL;
	return 0;
}

/* Makes the binding that @op maps, if it maps one. The caller frees it, even after a failure. */
static int prepare_op(struct simgpu_vm *vm, struct drm_file *file,
		      const struct drm_xe_vm_bind_op *op, struct simgpu_binding **out_binding)
{
	struct simgpu_binding *binding;
	int err;

	err = check_op(vm->gpu, op);
	if (err || op->op == DRM_XE_VM_BIND_OP_UNMAP)
		return err;

	binding = kzalloc(sizeof(*binding), GFP_KERNEL);
	if (!binding)
		return -ENOMEM;

	*out_binding = binding;
	binding->offset = op->obj_offset;
	binding->read_only = op->flags & DRM_XE_VM_BIND_FLAG_READONLY;
	if (op->op == DRM_XE_VM_BIND_OP_MAP)
		return prepare_object(vm, file, op, binding);
	return prepare_userptr(op, binding);
}

/* All are prepared first, so that one bad operation leaves the address space as it was. */
static int run_ops(struct simgpu_vm *vm, struct drm_file *file, const struct drm_xe_vm_bind_op *ops,
		   u32 count)
{
	struct simgpu_binding **bindings = kcalloc(count, sizeof(void *), GFP_KERNEL);
	int err = 0;
	u32 i;

	if (!bindings)
		return -ENOMEM;

	for (i = 0; !err && i < count; i++)
		err = prepare_op(vm, file, &ops[i], &bindings[i]);
	for (i = 0; i < count; i++) {
		if (!err)
			err = replace_range(vm, ops[i].addr, ops[i].range, bindings[i]);
		if (err)
			binding_free(bindings[i]);
	}
	kfree(bindings);
	return err;
}

static int bind(struct simgpu_vm *vm, struct drm_file *file, const struct drm_xe_vm_bind *args)
{
	struct drm_xe_vm_bind_op *ops;
	int err;

	if (args->num_binds == 1)
		return run_ops(vm, file, &args->bind, 1);

	ops = vmemdup_array_user(u64_to_user_ptr(args->vector_of_binds), args->num_binds,
				 sizeof(*ops));
	if (IS_ERR(ops))
		return PTR_ERR(ops);
	err = run_ops(vm, file, ops, args->num_binds);
	kvfree(ops);
	return err;
}

int simgpu_vm_bind_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_xe_vm_bind *args = data;
	struct simgpu_syncs syncs;
	struct simgpu_vm *vm;
	int err;

	if (args->extensions || args->pad || args->pad2 || simgpu_nonzero(args->reserved))
		return -EINVAL;
	if (!args->num_binds || args->exec_queue_id)
		return -EOPNOTSUPP;
	if (args->num_binds > SIMGPU_MAX_BINDS)
		return -ENOBUFS;

	vm = simgpu_vm_lookup(file, args->vm_id);
	if (!vm)
		return -EINVAL;

	err = simgpu_syncs_begin(&syncs, file, vm, args->syncs, args->num_syncs);
	if (!err) {
		err = bind(vm, file, args) ?: simgpu_fence_signal_cpu(vm->gpu, &syncs.fence);
		simgpu_syncs_end(&syncs, !err);
	}
	simgpu_vm_put(vm);
	return err;
}

struct simgpu_vm *simgpu_vm_lookup(struct drm_file *file, u32 id)
{
	struct simgpu_file *sfile = file->driver_priv;
	struct simgpu_vm *vm;

	xa_lock(&sfile->vms);
	vm = xa_load(&sfile->vms, id);
	if (vm)
		kref_get(&vm->ref);
	xa_unlock(&sfile->vms);
	return vm;
}

static void simgpu_vm_release(struct kref *ref)
{
	struct simgpu_vm *vm = container_of(ref, struct simgpu_vm, ref);

	remove_bindings(vm, 0, U64_MAX);
	mutex_destroy(&vm->lock);
	kfree(vm);
}

void simgpu_vm_put(struct simgpu_vm *vm)
{
	kref_put(&vm->ref, simgpu_vm_release);
}

int simgpu_vm_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct simgpu_file *sfile = file->driver_priv;
	struct drm_xe_vm_create *args = data;
	struct simgpu_vm *vm;
	int err;

	/* Refusing fault mode tells the runtime to bind all that it uses. */
	if (args->extensions || simgpu_nonzero(args->reserved) || args->flags & ~SIMGPU_VM_FLAGS)
		return -EINVAL;

	vm = kzalloc(sizeof(*vm), GFP_KERNEL);
	if (!vm)
		return -ENOMEM;

	kref_init(&vm->ref);
	mutex_init(&vm->lock);
	vm->gpu = to_simgpu(drm);
	vm->serial = atomic64_inc_return(&simgpu_vm_serial);
	vm->long_running = args->flags & DRM_XE_VM_CREATE_FLAG_LR_MODE;
	vm->bindings = RB_ROOT_CACHED;

	err = xa_alloc(&sfile->vms, &args->vm_id, vm, xa_limit_32b, GFP_KERNEL);
	if (err)
		simgpu_vm_put(vm);
	return err;
}

int simgpu_vm_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct simgpu_file *sfile = file->driver_priv;
	struct drm_xe_vm_destroy *args = data;
	struct simgpu_vm *vm;

	if (args->pad || simgpu_nonzero(args->reserved))
		return -EINVAL;

	vm = xa_erase(&sfile->vms, args->vm_id);
	if (!vm)
		return -ENOENT;

	simgpu_vm_put(vm);
	return 0;
}
