// SPDX-License-Identifier: GPL-2.0
/* User fences, the only kind of synchronisation that the runtime asks for. */

#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include <drm/drm_drv.h>
#include <drm/drm_utils.h>

#include "simgpu_queue.h"

int simgpu_fence_signal_cpu(struct simgpu_device *gpu, const struct simgpu_fence *fence)
{
	u64 __user *addr = u64_to_user_ptr(fence->addr);

	if (!fence->present)
		return 0;
	if (put_user(fence->value, addr))
		return -EFAULT;

	wake_up_all(&gpu->progress);
	return 0;
}

bool simgpu_fence_passes(u16 op, u64 value, u64 reference)
{
	const bool results[] = {
		[DRM_XE_UFENCE_WAIT_OP_EQ] = value == reference,
		[DRM_XE_UFENCE_WAIT_OP_NEQ] = value != reference,
		[DRM_XE_UFENCE_WAIT_OP_GT] = value > reference,
		[DRM_XE_UFENCE_WAIT_OP_GTE] = value >= reference,
		[DRM_XE_UFENCE_WAIT_OP_LT] = value < reference,
		[DRM_XE_UFENCE_WAIT_OP_LTE] = value <= reference,
	};

	return results[op];
}

/* Returns -EAGAIN while there is reason to keep waiting. */
static int poll_fence(struct drm_device *drm, struct simgpu_queue *queue,
		      const struct drm_xe_wait_user_fence *args)
{
	u64 __user *addr = u64_to_user_ptr(args->addr);
	u64 value;

	if (get_user(value, addr))
		return -EFAULT;
	if (simgpu_fence_passes(args->op, value & args->mask, args->value & args->mask))
		return 0;
	if (drm_dev_is_unplugged(drm))
		return -ENODEV;
	if (queue && READ_ONCE(queue->error))
		return -EIO;
	return signal_pending(current) ? -ERESTARTSYS : -EAGAIN;
}

static int wait_fence(struct drm_device *drm, struct simgpu_queue *queue,
		      const struct drm_xe_wait_user_fence *args, long timeout)
{
	struct simgpu_device *gpu = to_simgpu(drm);
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	int err;

	/* Not wait_event(): reading the fence can fault, and so sleep. */
	add_wait_queue(&gpu->progress, &wait);
	while ((err = poll_fence(drm, queue, args)) == -EAGAIN && timeout)
		timeout = wait_woken(&wait, TASK_INTERRUPTIBLE, timeout);
	remove_wait_queue(&gpu->progress, &wait);

	return err == -EAGAIN ? -ETIME : err;
}

int simgpu_fence_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_xe_wait_user_fence *args = data;
	bool absolute = args->flags & DRM_XE_UFENCE_WAIT_FLAG_ABSTIME;
	long timeout = MAX_SCHEDULE_TIMEOUT;
	struct simgpu_queue *queue = NULL;
	ktime_t deadline = args->timeout;
	int err;

	if (args->extensions || args->pad || args->pad2 || simgpu_nonzero(args->reserved) ||
	    args->flags & ~DRM_XE_UFENCE_WAIT_FLAG_ABSTIME ||
	    args->op > DRM_XE_UFENCE_WAIT_OP_LTE || !IS_ALIGNED(args->addr, sizeof(u64)))
		return -EINVAL;

	if (args->exec_queue_id) {
		queue = simgpu_queue_lookup(file, args->exec_queue_id);
		if (!queue)
			return -ENOENT;
	}

	/* A negative time-out means none. */
	if (args->timeout >= 0) {
		if (!absolute)
			deadline = ktime_add_safe(ktime_get(), args->timeout);
		timeout = drm_timeout_abs_to_jiffies(deadline);
	}

	err = wait_fence(drm, queue, args, timeout);

	if (args->timeout >= 0 && !absolute)
		args->timeout = max(ktime_sub(deadline, ktime_get()), 0);
	if (queue)
		simgpu_queue_put(queue);
	return err;
}
