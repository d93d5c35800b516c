// SPDX-License-Identifier: GPL-2.0
/* simgpu's engine: its address space, its commands, and how it fails on bad ones. */
#include "lib/simgpu.h"

PROGRAM_NEEDS(lab_missing());

GPU_FIXTURE(simgpu);

TEST_F(simgpu, bad_binds_are_refused)
{
	struct gpu *gpu = &self->gpu;
	__u32 handle;

	new_object(gpu, 0, XE_SYSTEM, &handle);
	EXPECT_EQ(-ENOENT, bind_object(gpu, A, handle + 1, 0, SIZE));
	EXPECT_EQ(-EINVAL, bind_object(gpu, A, handle, 0, 0));
	EXPECT_EQ(-EINVAL, bind_object(gpu, A + 1, handle, 0, SIZE));
	EXPECT_EQ(-EINVAL, bind_object(gpu, A, handle, PAGE, SIZE));
	EXPECT_EQ(-EINVAL, bind_object(gpu, A, handle, -PAGE, 2 * PAGE));
	EXPECT_EQ(-EINVAL, bind_object(gpu, -PAGE, handle, 0, 2 * PAGE));
	EXPECT_EQ(-EFAULT, bind_user(gpu, A, NULL, PAGE, 0));
	EXPECT_EQ(-EFAULT, bind_user(gpu, A, map_anonymous(PAGE, PROT_READ), PAGE, 0));
}

TEST_F(simgpu, bad_requests_are_refused)
{
	struct drm_xe_device_query unknown = { .query = 99 }, wrong_size = { .size = 1 };
	struct gpu *gpu = &self->gpu;
	__u32 queue;

	EXPECT_EQ(-EINVAL, xe_ioctl(gpu->fd, DRM_IOCTL_XE_DEVICE_QUERY, &unknown));
	EXPECT_EQ(-EINVAL, xe_ioctl(gpu->fd, DRM_IOCTL_XE_DEVICE_QUERY, &wrong_size));
	EXPECT_EQ(-ENOENT, xe_queue_create(gpu->fd, 99, &queue));
	EXPECT_EQ(-ENOENT, xe_exec(gpu->fd, 99, BATCH, FENCE, 1));
	EXPECT_EQ(-EINVAL, xe_exec(gpu->fd, gpu->queue, BATCH, FENCE + 4, 1));
	EXPECT_EQ(-EFAULT, xe_wait(gpu->fd, gpu->queue, NULL, 1, 0));
	EXPECT_EQ(0, xe_queue_banned(gpu->fd, gpu->queue));
}

TEST_F(simgpu, matrix_copy_honours_pitches)
{
	__u8 *to = new_object(&self->gpu, A, XE_VRAM, NULL);

	write_pattern(new_object(&self->gpu, B, XE_SYSTEM, NULL));
	EMIT(&self->gpu, COPY_ROWS, 900 - 1, 100 - 1, 3000 - 1, 1000 - 1, B, 0, A, 0, 0);
	ASSERT_EQ(0, submit(&self->gpu));
	for (size_t row = 0; row < 100; row++) {
		ASSERT_TRUE(same_bytes(pattern() + row * 3000, to + row * 1000, 900));
		ASSERT_TRUE(all_bytes(to + row * 1000 + 900, 0, 100));
	}
	EXPECT_TRUE(all_bytes(to + 100000, 0, PAGE));
}

TEST_F(simgpu, fast_copy_honours_corners_pitches_and_depths)
{
	static const __u32 pixel_sizes[][2] = { { 0, 1 }, { 1, 2 }, { 3, 4 }, { 4, 8 }, { 5, 16 } };
	__u8 *to = new_object(&self->gpu, A, XE_VRAM, NULL);
	static __u8 expected[32 * 1024];

	write_pattern(new_object(&self->gpu, B, XE_SYSTEM, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(pixel_sizes); i++) {
		size_t pixel = pixel_sizes[i][1];

		memset(to, 0, sizeof(expected));
		memset(expected, 0, sizeof(expected));
		for (size_t row = 0; row < 20; row++)
			memcpy(expected + (2 + row) * 1024 + 3 * pixel,
			       pattern() + (7 + row) * 2048 + 5 * pixel, 40 * pixel);

		EMIT(&self->gpu, FAST_COPY, pixel_sizes[i][0] << 24 | 1024, XY(3, 2), XY(43, 22), A,
		     0, XY(5, 7), 2048, B, 0);
		ASSERT_EQ(0, submit(&self->gpu));
		EXPECT_TRUE(same_bytes(expected, to, sizeof(expected)));
	}
}

static int bind_array(struct gpu *gpu, const struct drm_xe_vm_bind_op *ops, __u32 count)
{
	struct drm_xe_vm_bind args = { .vm_id = gpu->vm, .num_binds = count };

	args.vector_of_binds = (uintptr_t)ops;
	return xe_ioctl(gpu->fd, DRM_IOCTL_XE_VM_BIND, &args);
}

TEST_F(simgpu, array_of_binds_runs_in_order_or_not_at_all)
{
	struct drm_xe_vm_bind_op ops[] = {
		{ .op = DRM_XE_VM_BIND_OP_UNMAP, .addr = A, .range = SIZE },
		{ .op = DRM_XE_VM_BIND_OP_MAP, .addr = A, .range = SIZE },
		{ .op = DRM_XE_VM_BIND_OP_MAP, .addr = B, .range = SIZE, .obj = 99 },
	};
	struct gpu *gpu = &self->gpu;
	__u8 *old = new_object(gpu, A, XE_VRAM, NULL);
	__u8 *to = new_object(gpu, 0, XE_VRAM, &ops[1].obj);

	EXPECT_EQ(-EFAULT, bind_array(gpu, NULL, 2));
	EXPECT_EQ(-ENOBUFS, bind_array(gpu, ops, UINT32_MAX));
	EXPECT_EQ(-ENOENT, bind_array(gpu, ops, ARRAY_SIZE(ops)));
	ASSERT_EQ(0, fill(gpu, A, SIZE, 1));

	write_pattern(new_object(gpu, 0, XE_SYSTEM, &ops[2].obj));
	ASSERT_EQ(0, bind_array(gpu, ops, ARRAY_SIZE(ops)));
	ASSERT_EQ(0, copy(gpu, A, B, SIZE));
	EXPECT_TRUE(same_bytes(pattern(), to, SIZE));
	EXPECT_TRUE(all_bytes(old, 1, SIZE));
}

TEST_F(simgpu, partial_unmap_keeps_both_ends)
{
	struct drm_xe_vm_bind_op hole = { .op = DRM_XE_VM_BIND_OP_UNMAP,
					  .addr = A + PAGE,
					  .range = PAGE };
	struct gpu *gpu = &self->gpu;
	__u8 *to = new_object(gpu, B, XE_VRAM, NULL);
	__u32 handle;

	write_pattern(new_object(gpu, 0, XE_SYSTEM, &handle));
	ASSERT_EQ(0, bind_object(gpu, A, handle, 5 * PAGE, 3 * PAGE));
	ASSERT_EQ(0, xe_vm_bind(gpu->fd, gpu->vm, &hole));

	ASSERT_EQ(0, copy(gpu, B, A, PAGE));
	ASSERT_EQ(0, copy(gpu, B + PAGE, A + 2 * PAGE, PAGE));
	EXPECT_TRUE(same_bytes(pattern() + 5 * PAGE, to, PAGE));
	EXPECT_TRUE(same_bytes(pattern() + 7 * PAGE, to + PAGE, PAGE));

	ASSERT_EQ(0, lab_expect_kernel_message("0x1001000 is not bound"));
	EXPECT_EQ(-EFAULT, copy(gpu, B, A, 3 * PAGE));
}

TEST_F(simgpu, userptr_follows_the_cpu_mapping)
{
	__u8 *user = map_anonymous(SIZE, PROT_READ | PROT_WRITE);

	write_pattern(new_object(&self->gpu, B, XE_VRAM, NULL));
	ASSERT_EQ(0, bind_user(&self->gpu, A, user, SIZE, 0));
	ASSERT_EQ(0, fill(&self->gpu, A, SIZE, 1));

	ASSERT_EQ(0, madvise(user, SIZE, MADV_DONTNEED));
	ASSERT_EQ(0, copy(&self->gpu, A + 9, B, SIZE - 9));
	EXPECT_TRUE(all_bytes(user, 0, 9));
	EXPECT_TRUE(same_bytes(pattern(), user + 9, SIZE - 9));
}

TEST_F(simgpu, signalling_commands_write_memory)
{
	const __u32 called[] = { INCREMENT, WORD(0), 0, END };
	const __u32 expected[] = { 43, 44, 45, 0 };
	struct gpu *gpu = &self->gpu;

	memcpy(new_object(gpu, A, XE_VRAM, NULL), called, sizeof(called));
	gpu->control->words[3] = 1;
	EMIT(gpu, STORE, WORD(0), 0, 41);
	EMIT(gpu, CALL, A, 0);
	EMIT(gpu, CALL, A, 0);
	EMIT(gpu, LOAD_REGISTER, 0x2600, 44);
	EMIT(gpu, STORE_REGISTER, 0x2600, WORD(1), 0);
	EMIT(gpu, FLUSH_AND_STORE, WORD(2), 0, 45, 0);
	ASSERT_EQ(0, submit(gpu));
	EXPECT_TRUE(same_bytes(expected, gpu->control->words, sizeof(expected)));
}

TEST_F(simgpu, semaphore_holds_the_batch)
{
	struct gpu *gpu = &self->gpu;

	EMIT(gpu, INCREMENT, WORD(1), 0);
	EMIT(gpu, WAIT_EQUAL, 1, WORD(0), 0, 0);
	EMIT(gpu, STORE, WORD(2), 0, 5);
	ASSERT_EQ(0, submit(gpu));
	EXPECT_EQ(-ETIME, wait_idle(gpu, SECOND / 20));
	EXPECT_EQ(0, gpu->control->words[2]);

	gpu->control->words[0] = 1;
	EXPECT_EQ(0, wait_idle(gpu, 5 * SECOND));
	EXPECT_EQ(1, gpu->control->words[1]);
	EXPECT_EQ(5, gpu->control->words[2]);
}

TEST_F(simgpu, semaphore_times_out)
{
	ASSERT_EQ(0, lab_expect_kernel_message("MI_SEMAPHORE_WAIT"));
	EMIT(&self->gpu, WAIT_EQUAL, 1, WORD(0), 0, 0);
	ASSERT_EQ(0, submit(&self->gpu));
	EXPECT_EQ(-EIO, wait_idle(&self->gpu, 20 * SECOND));
	EXPECT_EQ(1, xe_queue_banned(self->gpu.fd, self->gpu.queue));
}

static bool kernel_logged(int kmsg, const char *text)
{
	char record[2048];
	ssize_t length;

	while ((length = read(kmsg, record, sizeof(record) - 1)) > 0) {
		record[length] = '\0';
		if (strstr(record, "*ERROR*") && strstr(record, text))
			return true;
	}
	return false;
}

GPU_FIXTURE(bad_batch);

FIXTURE_VARIANT(bad_batch)
{
	int err;
	const char *message;
	__u32 batch[10];
};

/* clang-format off */
FIXTURE_VARIANT_ADD(bad_batch, unknown) { -EOPNOTSUPP, "unknown command", { 0xffffffff } };

FIXTURE_VARIANT_ADD(bad_batch, kernel) { -EOPNOTSUPP, "COMPUTE_WALKER", { 0x72080000 } };

FIXTURE_VARIANT_ADD(bad_batch, predicated) { -EOPNOTSUPP, "MI_SET_PREDICATE", { 1 << 23 | 1 } };

FIXTURE_VARIANT_ADD(bad_batch, tiled) {
	-EOPNOTSUPP, "XY_FAST_COPY_BLT", { FAST_COPY | 1 << 13, 0, 0, XY(1, 1) }
};

FIXTURE_VARIANT_ADD(bad_batch, odd_depth) { -EOPNOTSUPP, "colour depth", { FAST_COPY, 7 << 24 } };

FIXTURE_VARIANT_ADD(bad_batch, inside_out) {
	-EOPNOTSUPP, "rectangle", { FAST_COPY, 0, XY(2, 0), XY(1, 1) }
};

FIXTURE_VARIANT_ADD(bad_batch, truncated) { -EINVAL, "MEM_COPY", { BLT(0x5a, 2) } };

FIXTURE_VARIANT_ADD(bad_batch, unbound) { -EFAULT, "MEM_SET", { FILL, 0, 0, 0, B } };

FIXTURE_VARIANT_ADD(bad_batch, read_only) { -EFAULT, "is read-only", { STORE, A, 0, 1 } };

FIXTURE_VARIANT_ADD(bad_batch, stray_jump) { -EFAULT, "command fetch", { JUMP, B } };

FIXTURE_VARIANT_ADD(bad_batch, endless) { -ELOOP, "MI_BATCH_BUFFER_START", { JUMP, BATCH } };
/* clang-format on */

TEST_F(bad_batch, fails_loudly)
{
	__u8 *guarded = map_anonymous(PAGE, PROT_READ | PROT_WRITE);
	int kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct gpu *gpu = &self->gpu;

	ASSERT_EQ(0, bind_user(gpu, A, guarded, PAGE, DRM_XE_VM_BIND_FLAG_READONLY));
	ASSERT_EQ(0, lab_expect_kernel_message(variant->message));
	ASSERT_LE(0, lseek(kmsg, 0, SEEK_END));

	emit(gpu, variant->batch, sizeof(variant->batch));
	EMIT(gpu, STORE, WORD(0), 0, 1);
	EXPECT_EQ(variant->err, submit(gpu));
	EXPECT_TRUE(kernel_logged(kmsg, variant->message));
	EXPECT_EQ(0, gpu->control->words[0]);
	EXPECT_EQ(0, guarded[0]);
	EXPECT_EQ(-EIO, wait_idle(gpu, SECOND));
	EXPECT_EQ(1, xe_queue_banned(gpu->fd, gpu->queue));
	EXPECT_EQ(-ECANCELED, submit(gpu));
}

TEST_HARNESS_MAIN
