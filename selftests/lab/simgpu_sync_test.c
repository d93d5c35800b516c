// SPDX-License-Identifier: GPL-2.0
/* simgpu's sync objects, in binds and submissions. */
#include <linux/dma-buf.h>
#include <pthread.h>

#include "lib/simgpu.h"
#include "lib/vgem.h"

#define DELAY_US 300000

#define AFTER(object) ((struct drm_xe_sync){ .type = DRM_XE_SYNC_TYPE_SYNCOBJ, .handle = (object) })
#define SIGNAL(object)                                           \
	((struct drm_xe_sync){ .type = DRM_XE_SYNC_TYPE_SYNCOBJ, \
			       .flags = DRM_XE_SYNC_FLAG_SIGNAL, \
			       .handle = (object) })
#define USER_FENCE(address)                                         \
	((struct drm_xe_sync){ .type = DRM_XE_SYNC_TYPE_USER_FENCE, \
			       .flags = DRM_XE_SYNC_FLAG_SIGNAL,    \
			       .addr = (address),                   \
			       .timeline_value = 1 })
#define SYNCS(...)                             \
	(struct drm_xe_sync[]){ __VA_ARGS__ }, \
		sizeof((struct drm_xe_sync[]){ __VA_ARGS__ }) / sizeof(struct drm_xe_sync)

PROGRAM_NEEDS(lab_missing());

static __u32 new_sync_object(struct gpu *gpu)
{
	struct __test_metadata *_metadata = gpu->metadata;
	struct drm_syncobj_create args = {};

	ASSERT_EQ(0, xe_ioctl(gpu->fd, DRM_IOCTL_SYNCOBJ_CREATE, &args));
	return args.handle;
}

/* 0 if it is signalled, and -EINVAL if it has no fence at all. */
static int poll_object(struct gpu *gpu, __u32 object)
{
	struct drm_syncobj_wait args = { .handles = (uintptr_t)&object, .count_handles = 1 };

	return xe_ioctl(gpu->fd, DRM_IOCTL_SYNCOBJ_WAIT, &args);
}

static int submit_with(struct gpu *gpu, const struct drm_xe_sync *syncs, __u32 count)
{
	struct drm_xe_exec args = {
		.exec_queue_id = gpu->queue,
		.num_syncs = count,
		.syncs = (uintptr_t)syncs,
		.address = BATCH,
		.num_batch_buffer = 1,
	};

	EMIT(gpu, END);
	gpu->emitted = 0;
	return xe_ioctl(gpu->fd, DRM_IOCTL_XE_EXEC, &args);
}

static int bind_with(struct gpu *gpu, __u32 handle, const struct drm_xe_sync *syncs, __u32 count)
{
	struct drm_xe_vm_bind args = {
		.vm_id = gpu->vm,
		.num_binds = 1,
		.bind = { .op = DRM_XE_VM_BIND_OP_MAP, .obj = handle, .addr = A, .range = SIZE },
		.num_syncs = count,
		.syncs = (uintptr_t)syncs,
	};

	return xe_ioctl(gpu->fd, DRM_IOCTL_XE_VM_BIND, &args);
}

FIXTURE(syncs)
{
	struct gpu gpu;
	__u32 first;
	__u32 second;
};

FIXTURE_SETUP(syncs)
{
	gpu_open_with_flags(_metadata, &self->gpu, 0);
	self->first = new_sync_object(&self->gpu);
	self->second = new_sync_object(&self->gpu);
}

FIXTURE_TEARDOWN(syncs)
{
	close(self->gpu.fd);
}

TEST_F(syncs, a_bind_signals_what_a_submission_waits_for)
{
	struct gpu *gpu = &self->gpu;
	__u32 handle;
	__u8 *to = new_object(gpu, 0, XE_VRAM, &handle);

	ASSERT_EQ(0, bind_with(gpu, handle, SYNCS(SIGNAL(self->first))));
	EXPECT_EQ(0, poll_object(gpu, self->first));
	EXPECT_EQ(-EINVAL, poll_object(gpu, self->second));

	EMIT(gpu, STORE, A, 0, 7);
	ASSERT_EQ(0, submit_with(gpu, SYNCS(AFTER(self->first), SIGNAL(self->second),
					    USER_FENCE(FENCE))));
	EXPECT_EQ(0, poll_object(gpu, self->second));
	EXPECT_EQ(1, gpu->control->fence);
	EXPECT_EQ(7, to[0]);
}

struct late_signal {
	struct control *control;
	struct vgem_object vgem;
	int fence;
};

/* Sets the first word, and then signals the fence if there is one. */
static void *signal_late(void *data)
{
	struct late_signal *late = data;

	usleep(DELAY_US);
	late->control->words[0] = 1;
	if (late->fence)
		vgem_signal_fence(&late->vgem, late->fence);
	return NULL;
}

/* Gives @object a fence of another driver, which signal_late() signals. */
static void import_pending_fence(struct gpu *gpu, __u32 object, struct late_signal *late)
{
	struct __test_metadata *_metadata = gpu->metadata;
	struct dma_buf_export_sync_file file = { .flags = DMA_BUF_SYNC_READ };
	struct drm_syncobj_handle import = {
		.handle = object,
		.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE,
	};

	ASSERT_EQ(0, vgem_create(&late->vgem, PAGE));
	late->fence = vgem_attach_fence(&late->vgem, true);
	ASSERT_LT(0, late->fence);
	ASSERT_EQ(0,
		  xe_ioctl(vgem_export(&late->vgem, true), DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &file));
	import.fd = file.fd;
	ASSERT_EQ(0, xe_ioctl(gpu->fd, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &import));
}

TEST_F(syncs, work_waits_for_another_drivers_fence_and_runs_once)
{
	struct gpu *gpu = &self->gpu;
	struct late_signal late = { gpu->control };
	pthread_t thread;

	import_pending_fence(gpu, self->first, &late);
	ASSERT_EQ(0, pthread_create(&thread, NULL, signal_late, &late));
	EMIT(gpu, COPY, sizeof(__u32) - 1, 0, 0, 0, WORD(0), 0, WORD(1), 0, 0);
	EMIT(gpu, INCREMENT, WORD(2), 0);
	interrupt_every(20);
	EXPECT_EQ(0, submit_with(gpu, SYNCS(SIGNAL(self->second), AFTER(self->first))));
	interrupt_every(0);
	EXPECT_EQ(1, gpu->control->words[1]);
	EXPECT_EQ(1, gpu->control->words[2]);
	pthread_join(thread, NULL);
}

TEST_F(syncs, a_batch_that_waits_is_not_signalled_early)
{
	struct gpu *gpu = &self->gpu;
	struct late_signal late = { gpu->control };
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, signal_late, &late));
	EMIT(gpu, WAIT_EQUAL, 1, WORD(0), 0, 0);
	EMIT(gpu, STORE, WORD(1), 0, 5);
	EXPECT_EQ(0, submit_with(gpu, SYNCS(SIGNAL(self->first))));
	EXPECT_EQ(0, poll_object(gpu, self->first));
	EXPECT_EQ(5, gpu->control->words[1]);
	pthread_join(thread, NULL);
}

TEST_F(syncs, work_that_fails_signals_nothing)
{
	struct gpu *gpu = &self->gpu;

	EXPECT_EQ(-ENOENT, bind_with(gpu, 99, SYNCS(SIGNAL(self->first))));
	ASSERT_EQ(0, lab_expect_kernel_message("is not bound"));
	EMIT(gpu, STORE, A, 0, 1);
	EXPECT_EQ(-EFAULT, submit_with(gpu, SYNCS(SIGNAL(self->first))));
	EXPECT_EQ(-EINVAL, poll_object(gpu, self->first));
}

TEST_F(syncs, bad_entries_are_refused_before_any_work)
{
	const struct {
		int err;
		struct drm_xe_sync sync;
	} cases[] = {
		{ -ENOENT, AFTER(99) },
		{ -ENOENT, SIGNAL(99) },
		/* It has no fence to wait for. */
		{ -EINVAL, AFTER(self->second) },
		/* A second one. */
		{ -EINVAL, USER_FENCE(FENCE) },
		{ -EINVAL, { .type = 99 } },
		{ -EINVAL, { .flags = 3, .handle = self->second } },
		{ -EINVAL,
		  { .flags = DRM_XE_SYNC_FLAG_SIGNAL, .addr = 1ULL << 32 | self->second } },
		{ -EOPNOTSUPP, { .type = DRM_XE_SYNC_TYPE_USER_FENCE, .addr = FENCE } },
		{ -EOPNOTSUPP, { .type = DRM_XE_SYNC_TYPE_TIMELINE_SYNCOBJ } },
	};
	struct drm_xe_sync many[17];
	struct gpu *gpu = &self->gpu;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].err, submit_with(gpu, SYNCS(USER_FENCE(FENCE),
							       SIGNAL(self->first), cases[i].sync)))
		TH_LOG("case %zu", i);
	}
	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = SIGNAL(self->first);
	EXPECT_EQ(-EOPNOTSUPP, submit_with(gpu, many, ARRAY_SIZE(many)));
	EXPECT_EQ(-EFAULT, submit_with(gpu, NULL, 1));
	EXPECT_EQ(0, gpu->control->fence);
	EXPECT_EQ(-EINVAL, poll_object(gpu, self->first));
	EXPECT_EQ(0, submit_with(gpu, many, ARRAY_SIZE(many) - 1));
}

GPU_FIXTURE(long_running);

TEST_F(long_running, may_not_signal_a_sync_object)
{
	struct gpu *gpu = &self->gpu;
	__u32 object = new_sync_object(gpu), handle;

	new_object(gpu, 0, XE_SYSTEM, &handle);
	EXPECT_EQ(-EOPNOTSUPP, bind_with(gpu, handle, SYNCS(SIGNAL(object))));
	EXPECT_EQ(-EOPNOTSUPP, submit_with(gpu, SYNCS(SIGNAL(object))));
}

TEST_HARNESS_MAIN
