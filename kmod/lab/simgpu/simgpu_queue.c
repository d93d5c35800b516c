// SPDX-License-Identifier: GPL-2.0
/*
 * Exec queues and submission. The ioctl waits for its batch, so that a failure
 * reaches the caller as an errno. A batch that waits on a semaphore lets the
 * ioctl return and carries on alone, since the caller may be the one to signal
 * it, unless it has a sync object to signal. Any failure bans the queue, as a
 * hang does in xe.
 */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "simgpu_queue.h"
#include "simgpu_vm.h"

#define SIMGPU_MAX_EXTENSIONS 16

struct simgpu_job {
	struct list_head link;
	u64 batch;
	struct simgpu_fence fence;
};

static int run_job(struct simgpu_engine *engine, const struct simgpu_job *job)
{
	int ret;

	if (!engine->blocked)
		simgpu_engine_start(engine, job->batch);

	ret = simgpu_engine_run(engine);
	if (ret != SIMGPU_BATCH_DONE)
		return ret;
	if (!job->fence.present)
		return 0;

	ret = simgpu_write(engine, job->fence.addr, sizeof(job->fence.value), job->fence.value);
	if (ret)
		simgpu_engine_report(engine, "user fence", job->fence.addr, ret);
	return ret;
}

static struct simgpu_job *first_job(struct simgpu_queue *queue)
{
	guard(spinlock)(&queue->lock);

	if (queue->error)
		return NULL;
	return list_first_entry_or_null(&queue->jobs, struct simgpu_job, link);
}

static void simgpu_queue_work(struct work_struct *work)
{
	struct simgpu_queue *queue = container_of(work, struct simgpu_queue, work.work);
	struct simgpu_device *gpu = queue->engine.vm->gpu;
	struct simgpu_job *job;
	int ret = 0;

	while (!ret && (job = first_job(queue))) {
		ret = run_job(&queue->engine, job);

		spin_lock(&queue->lock);
		queue->parked = ret == SIMGPU_BATCH_BLOCKED;
		if (queue->parked) {
			/* Nothing announces a CPU's store, so poll. */
			queue_delayed_work(gpu->engine_wq, &queue->work, 1);
		} else {
			queue->error = queue->error ?: ret;
			list_del(&job->link);
			kfree(job);
		}
		spin_unlock(&queue->lock);
		wake_up_all(&gpu->progress);
	}
}

static bool queue_settled(struct simgpu_queue *queue, bool may_park)
{
	guard(spinlock)(&queue->lock);

	return queue->error || (may_park && queue->parked) || list_empty(&queue->jobs);
}

static int submit(struct simgpu_queue *queue, u64 batch, const struct simgpu_syncs *syncs)
{
	struct simgpu_device *gpu = queue->engine.vm->gpu;
	struct simgpu_job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	bool banned;

	if (!job)
		return -ENOMEM;
	job->batch = batch;
	job->fence = syncs->fence;

	spin_lock(&queue->lock);
	banned = queue->error;
	if (!banned) {
		list_add_tail(&job->link, &queue->jobs);
		queue->parked = false;
		mod_delayed_work(gpu->engine_wq, &queue->work, 0);
	}
	spin_unlock(&queue->lock);

	if (banned) {
		kfree(job);
		return -ECANCELED;
	}

	/* Only killable: a restarted ioctl would run the batch twice. */
	return wait_event_killable(gpu->progress, queue_settled(queue, !syncs->count)) ?:
		       READ_ONCE(queue->error);
}

int simgpu_exec_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_xe_exec *args = data;
	struct simgpu_queue *queue;
	struct simgpu_syncs syncs;
	int err;

	if (args->extensions || simgpu_nonzero(args->pad) || simgpu_nonzero(args->reserved) ||
	    args->num_batch_buffer != 1 || !IS_ALIGNED(args->address, sizeof(u32)))
		return -EINVAL;

	queue = simgpu_queue_lookup(file, args->exec_queue_id);
	if (!queue)
		return -ENOENT;

	err = simgpu_syncs_begin(&syncs, file, queue->engine.vm, args->syncs, args->num_syncs);
	if (!err) {
		err = submit(queue, args->address, &syncs);
		simgpu_syncs_end(&syncs, !err);
	}
	simgpu_queue_put(queue);
	return err;
}

struct simgpu_queue *simgpu_queue_lookup(struct drm_file *file, u32 id)
{
	struct simgpu_file *sfile = file->driver_priv;
	struct simgpu_queue *queue;

	xa_lock(&sfile->queues);
	queue = xa_load(&sfile->queues, id);
	if (queue)
		kref_get(&queue->ref);
	xa_unlock(&sfile->queues);
	return queue;
}

static void simgpu_queue_release(struct kref *ref)
{
	struct simgpu_queue *queue = container_of(ref, struct simgpu_queue, ref);
	struct simgpu_job *job, *next;

	list_for_each_entry_safe(job, next, &queue->jobs, link)
		kfree(job);
	simgpu_vm_put(queue->engine.vm);
	kvfree(queue);
}

void simgpu_queue_put(struct simgpu_queue *queue)
{
	kref_put(&queue->ref, simgpu_queue_release);
}

/* Abandons unfinished work, and drops the reference that the ID held. */
void simgpu_queue_close(struct simgpu_queue *queue)
{
	spin_lock(&queue->lock);
	queue->error = -ECANCELED;
	spin_unlock(&queue->lock);

	WRITE_ONCE(queue->engine.stopped, true);
	disable_delayed_work_sync(&queue->work);
	wake_up_all(&queue->engine.vm->gpu->progress);
	simgpu_queue_put(queue);
}

/* Queues do not compete, so priority and time slice are only checked. */
static int check_extensions(u64 next)
{
	struct drm_xe_ext_set_property ext;
	unsigned int count;

	for (count = 0; next; count++, next = ext.base.next_extension) {
		if (count == SIMGPU_MAX_EXTENSIONS)
			return -E2BIG;
		if (copy_from_user(&ext, u64_to_user_ptr(next), sizeof(ext)))
			return -EFAULT;

		if (ext.base.name != DRM_XE_EXEC_QUEUE_EXTENSION_SET_PROPERTY || ext.base.pad ||
		    ext.pad || ext.property > DRM_XE_EXEC_QUEUE_SET_PROPERTY_TIMESLICE)
			return -EINVAL;
		if (ext.property == DRM_XE_EXEC_QUEUE_SET_PROPERTY_PRIORITY &&
		    ext.value > SIMGPU_MAX_PRIORITY)
			return -EINVAL;
	}
	return 0;
}

static int check_create(const struct simgpu_device *gpu,
			const struct drm_xe_exec_queue_create *args)
{
	struct drm_xe_engine_class_instance engine;

	if (args->width != 1 || args->num_placements != 1 || args->flags ||
	    simgpu_nonzero(args->reserved))
		return -EINVAL;
	if (copy_from_user(&engine, u64_to_user_ptr(args->instances), sizeof(engine)))
		return -EFAULT;
	if (!simgpu_has_engine(gpu, &engine))
		return -EINVAL;
	return check_extensions(args->extensions);
}

int simgpu_queue_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct simgpu_file *sfile = file->driver_priv;
	struct drm_xe_exec_queue_create *args = data;
	struct simgpu_queue *queue;
	struct simgpu_vm *vm;
	int err;

	err = check_create(to_simgpu(drm), args);
	if (err)
		return err;

	vm = simgpu_vm_lookup(file, args->vm_id);
	if (!vm)
		return -ENOENT;

	queue = kvzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);
	if (!queue) {
		simgpu_vm_put(vm);
		return -ENOMEM;
	}

	kref_init(&queue->ref);
	INIT_DELAYED_WORK(&queue->work, simgpu_queue_work);
	INIT_LIST_HEAD(&queue->jobs);
	spin_lock_init(&queue->lock);
	queue->engine.vm = vm;

	err = xa_alloc(&sfile->queues, &args->exec_queue_id, queue, xa_limit_32b, GFP_KERNEL);
	if (err)
		simgpu_queue_put(queue);
	return err;
}

int simgpu_queue_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct simgpu_file *sfile = file->driver_priv;
	struct drm_xe_exec_queue_destroy *args = data;
	struct simgpu_queue *queue;

	if (args->pad || simgpu_nonzero(args->reserved))
		return -EINVAL;

	queue = xa_erase(&sfile->queues, args->exec_queue_id);
	if (!queue)
		return -ENOENT;

	simgpu_queue_close(queue);
	return 0;
}

int simgpu_queue_property_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_xe_exec_queue_get_property *args = data;
	struct simgpu_queue *queue;

	if (args->extensions || simgpu_nonzero(args->reserved) ||
	    args->property != DRM_XE_EXEC_QUEUE_GET_PROPERTY_BAN)
		return -EINVAL;

	queue = simgpu_queue_lookup(file, args->exec_queue_id);
	if (!queue)
		return -ENOENT;

	args->value = !!READ_ONCE(queue->error);
	simgpu_queue_put(queue);
	return 0;
}
