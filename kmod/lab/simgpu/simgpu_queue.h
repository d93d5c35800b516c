/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMGPU_QUEUE_H
#define SIMGPU_QUEUE_H

#include <linux/kref.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include "simgpu_drv.h"
#include "simgpu_engine.h"
#include "simgpu_sync.h"

/**
 * struct simgpu_queue - submissions that run in order
 * @ref: held by its ID and by each ioctl that is using it
 * @work: runs @jobs
 * @jobs: submitted and not yet finished
 * @parked: the first job is waiting on a semaphore
 * @error: why the queue was banned, or 0
 * @lock: protects @jobs, @parked and @error
 * @engine: belongs to @work
 */
struct simgpu_queue {
	struct kref ref;
	struct delayed_work work;
	struct list_head jobs;
	bool parked;
	int error;
	spinlock_t lock; /* innermost */
	struct simgpu_engine engine;
};

struct simgpu_queue *simgpu_queue_lookup(struct drm_file *file, u32 id);
void simgpu_queue_put(struct simgpu_queue *queue);
void simgpu_queue_close(struct simgpu_queue *queue);
int simgpu_queue_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int simgpu_queue_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int simgpu_queue_property_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int simgpu_exec_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

int simgpu_fence_signal_cpu(struct simgpu_device *gpu, const struct simgpu_fence *fence);
bool simgpu_fence_passes(u16 op, u64 value, u64 reference);
int simgpu_fence_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
