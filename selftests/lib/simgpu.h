/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every result from the lab rests on simgpu, so it is tested on its own, by raw ioctls. This is a
 * client with a VM, a queue and a batch to write commands into.
 */
#ifndef SELFTESTS_SIMGPU_H
#define SELFTESTS_SIMGPU_H

#include <fcntl.h>
#include <sys/mman.h>

#include "kselftest_harness.h"

#include "lab.h"
#include "program.h"
#include "xe_device.h"

#define PAGE 0x1000UL
#define SIZE 0x500000UL /* more than one round of block sizes */
#define SECOND 1000000000LL

/* GPU addresses. */
#define BATCH 0x10000U
#define FENCE (BATCH + offsetof(struct control, fence))
#define WORD(i) (BATCH + offsetof(struct control, words) + (i) * sizeof(__u32))
#define A 0x1000000U
#define B 0x2000000U

/* Command headers. */
#define LENGTH(dwords) (-2 + (dwords))
#define MI(opcode, dwords) ((opcode) << 23 | LENGTH(dwords))
#define BLT(opcode, dwords) (2 << 29 | (opcode) << 22 | LENGTH(dwords))
#define END (0x0a << 23)
#define JUMP MI(0x31, 3)
#define CALL (JUMP | 1 << 22)
#define STORE MI(0x20, 4)
#define INCREMENT (MI(0x2f, 3) | 5 << 8)
#define WAIT_EQUAL (MI(0x1c, 5) | 4 << 12)
#define LOAD_REGISTER MI(0x22, 3)
#define STORE_REGISTER MI(0x24, 4)
#define FLUSH_AND_STORE (MI(0x26, 5) | 1 << 14)
#define FILL BLT(0x5b, 7)
#define COPY BLT(0x5a, 10)
#define COPY_ROWS (COPY | 1 << 17)
#define FAST_COPY BLT(0x42, 10)
#define XY(x, y) ((y) << 16 | (x))

#define EMIT(gpu, ...) emit(gpu, (__u32[]){ __VA_ARGS__ }, sizeof((__u32[]){ __VA_ARGS__ }))

struct control {
	__u32 batch[64];
	__u64 fence;
	__u32 words[8];
};

struct gpu {
	struct __test_metadata *metadata;
	int fd;
	__u32 vm;
	__u32 queue;
	__u64 submitted;
	size_t emitted;
	struct control *control;
};

static inline int bind_object(struct gpu *gpu, __u64 addr, __u32 handle, __u64 offset, __u64 size)
{
	struct drm_xe_vm_bind_op op = {
		.op = DRM_XE_VM_BIND_OP_MAP,
		.obj = handle,
		.obj_offset = offset,
		.addr = addr,
		.range = size,
	};

	return xe_vm_bind(gpu->fd, gpu->vm, &op);
}

static inline int bind_user(struct gpu *gpu, __u64 addr, void *memory, __u64 size, __u32 flags)
{
	struct drm_xe_vm_bind_op op = {
		.op = DRM_XE_VM_BIND_OP_MAP_USERPTR,
		.userptr = (uintptr_t)memory,
		.addr = addr,
		.range = size,
		.flags = flags,
	};

	return xe_vm_bind(gpu->fd, gpu->vm, &op);
}

static inline void *map_anonymous(size_t size, int protection)
{
	return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Makes an object of SIZE bytes, binds it at @addr unless that is 0, and maps it. */
static inline __u8 *new_object(struct gpu *gpu, __u64 addr, __u32 placement, __u32 *handle)
{
	struct __test_metadata *_metadata = gpu->metadata;
	__u32 unused;
	__u8 *map;

	if (!handle)
		handle = &unused;
	ASSERT_EQ(0, xe_bo_create(gpu->fd, SIZE, placement, 0, handle));
	ASSERT_EQ(0, addr ? bind_object(gpu, addr, *handle, 0, SIZE) : 0);
	map = xe_bo_mmap(gpu->fd, *handle, SIZE);
	ASSERT_NE(NULL, map);
	return map;
}

static inline void gpu_open_with_flags(struct __test_metadata *_metadata, struct gpu *gpu,
				       __u32 vm_flags)
{
	struct drm_xe_vm_create vm = { .flags = vm_flags };

	*gpu = (struct gpu){ .metadata = _metadata, .fd = xe_open(0) };
	ASSERT_LE(0, gpu->fd);
	ASSERT_EQ(0, xe_ioctl(gpu->fd, DRM_IOCTL_XE_VM_CREATE, &vm));
	gpu->vm = vm.vm_id;
	ASSERT_EQ(0, xe_queue_create(gpu->fd, gpu->vm, &gpu->queue));
	gpu->control = map_anonymous(PAGE, PROT_READ | PROT_WRITE);
	ASSERT_EQ(0, bind_user(gpu, BATCH, gpu->control, PAGE, 0));
}

/* In the mode that the runtime uses. */
static inline void gpu_open(struct __test_metadata *_metadata, struct gpu *gpu)
{
	gpu_open_with_flags(_metadata, gpu, DRM_XE_VM_CREATE_FLAG_LR_MODE);
}

static inline void emit(struct gpu *gpu, const __u32 *dwords, size_t size)
{
	memcpy((char *)gpu->control->batch + gpu->emitted, dwords, size);
	gpu->emitted += size;
}

static inline int submit(struct gpu *gpu)
{
	EMIT(gpu, END);
	gpu->emitted = 0;
	return xe_exec(gpu->fd, gpu->queue, BATCH, FENCE, ++gpu->submitted);
}

static inline int fill(struct gpu *gpu, __u32 to, __u32 size, __u32 byte)
{
	EMIT(gpu, FILL, size - 1, 0, 0, to, 0, byte << 24);
	return submit(gpu);
}

static inline int copy(struct gpu *gpu, __u32 to, __u32 from, __u32 size)
{
	EMIT(gpu, COPY, size - 1, 0, 0, 0, from, 0, to, 0, 0);
	return submit(gpu);
}

static inline int wait_idle(struct gpu *gpu, __s64 timeout_ns)
{
	return xe_wait(gpu->fd, gpu->queue, &gpu->control->fence, gpu->submitted, timeout_ns);
}

/* No two words are equal, and none is zero. */
static inline void *write_pattern(void *memory)
{
	__u64 *words = memory;

	for (size_t i = 0; i < SIZE / sizeof(*words); i++)
		words[i] = (i + 1) * 0x9e3779b97f4a7c15;
	return memory;
}

static inline const __u8 *pattern(void)
{
	static __u64 words[SIZE / sizeof(__u64)];

	return words[0] ? (void *)words : write_pattern(words);
}

static inline bool all_bytes(const __u8 *memory, __u8 value, size_t size)
{
	static __u8 expected[SIZE];

	return size <= SIZE && same_bytes(memset(expected, value, size), memory, size);
}

/* checkpatch: MULTISTATEMENT_MACRO_USE_DO_WHILE, since these are definitions. */
/* Each test is a process, whose exit releases what the teardown does not. */
#define GPU_FIXTURE(name)                        \
	FIXTURE(name)                            \
	{                                        \
		struct gpu gpu;                  \
	};                                       \
	FIXTURE_SETUP(name)                      \
	{                                        \
		gpu_open(_metadata, &self->gpu); \
	}                                        \
	FIXTURE_TEARDOWN(name)                   \
	{                                        \
		close(self->gpu.fd);             \
	}                                        \
	FIXTURE_DATA(name)

#endif
