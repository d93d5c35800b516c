// SPDX-License-Identifier: GPL-2.0
/* Every result from the lab rests on simgpu, so it is tested on its own, by raw ioctls. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <linux/dma-buf.h>
#include <linux/udmabuf.h>

#include "kselftest_harness.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/xe_device.h"

PROGRAM_NEEDS(lab_missing());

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

static int bind_object(struct gpu *gpu, __u64 addr, __u32 handle, __u64 offset, __u64 size)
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

static int bind_user(struct gpu *gpu, __u64 addr, void *memory, __u64 size, __u32 flags)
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

static void *map_anonymous(size_t size, int protection)
{
	return mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Makes an object of SIZE bytes, binds it at @addr unless that is 0, and maps it. */
static __u8 *new_object(struct gpu *gpu, __u64 addr, __u32 placement, __u32 *handle)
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

static void gpu_open(struct __test_metadata *_metadata, struct gpu *gpu)
{
	*gpu = (struct gpu){ .metadata = _metadata, .fd = xe_open(0) };
	ASSERT_LE(0, gpu->fd);
	ASSERT_EQ(0, xe_vm_create(gpu->fd, &gpu->vm));
	ASSERT_EQ(0, xe_queue_create(gpu->fd, gpu->vm, &gpu->queue));
	gpu->control = map_anonymous(PAGE, PROT_READ | PROT_WRITE);
	ASSERT_EQ(0, bind_user(gpu, BATCH, gpu->control, PAGE, 0));
}

static void emit(struct gpu *gpu, const __u32 *dwords, size_t size)
{
	memcpy((char *)gpu->control->batch + gpu->emitted, dwords, size);
	gpu->emitted += size;
}

static int submit(struct gpu *gpu)
{
	EMIT(gpu, END);
	gpu->emitted = 0;
	return xe_exec(gpu->fd, gpu->queue, BATCH, FENCE, ++gpu->submitted);
}

static int fill(struct gpu *gpu, __u32 to, __u32 size, __u32 byte)
{
	EMIT(gpu, FILL, size - 1, 0, 0, to, 0, byte << 24);
	return submit(gpu);
}

static int copy(struct gpu *gpu, __u32 to, __u32 from, __u32 size)
{
	EMIT(gpu, COPY, size - 1, 0, 0, 0, from, 0, to, 0, 0);
	return submit(gpu);
}

static int wait_idle(struct gpu *gpu, __s64 timeout_ns)
{
	return xe_wait(gpu->fd, gpu->queue, &gpu->control->fence, gpu->submitted, timeout_ns);
}

static __u64 vram_used(struct gpu *gpu)
{
	struct __test_metadata *_metadata = gpu->metadata;
	struct drm_xe_mem_region region = {};

	ASSERT_EQ(0, xe_region(gpu->fd, XE_VRAM, &region));
	return region.used;
}

/* No two words are equal, and none is zero. */
static void *write_pattern(void *memory)
{
	__u64 *words = memory;

	for (size_t i = 0; i < SIZE / sizeof(*words); i++)
		words[i] = (i + 1) * 0x9e3779b97f4a7c15;
	return memory;
}

static const __u8 *pattern(void)
{
	static __u64 words[SIZE / sizeof(__u64)];

	return words[0] ? (void *)words : write_pattern(words);
}

static bool all_bytes(const __u8 *memory, __u8 value, size_t size)
{
	return memory[0] == value && !memcmp(memory, memory + 1, size - 1);
}

static int cpu_access(int dmabuf, __u64 direction)
{
	struct dma_buf_sync sync = { .flags = DMA_BUF_SYNC_START | direction };

	return xe_ioctl(dmabuf, DMA_BUF_IOCTL_SYNC, &sync);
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

/* Each test is a process, whose exit releases what the teardown does not. */
FIXTURE(memory)
{
	struct gpu gpu;
};

FIXTURE_SETUP(memory)
{
	gpu_open(_metadata, &self->gpu);
}

FIXTURE_TEARDOWN(memory)
{
	close(self->gpu.fd);
}

FIXTURE_VARIANT(memory)
{
	__u32 placement;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(memory, system) { XE_SYSTEM };

FIXTURE_VARIANT_ADD(memory, vram) { XE_VRAM };
/* clang-format on */

TEST_F(memory, cleared_after_reuse)
{
	for (int round = 0; round < 3; round++) {
		__u32 handle;
		__u8 *map = new_object(&self->gpu, 0, variant->placement, &handle);

		EXPECT_TRUE(all_bytes(map, 0, SIZE));
		memset(map, 0xff, SIZE);
		ASSERT_EQ(0, munmap(map, SIZE));
		ASSERT_EQ(0, xe_bo_close(self->gpu.fd, handle));
		ASSERT_EQ(0, vram_used(&self->gpu));
	}
}

TEST_F(memory, unaligned_fill_stays_in_range)
{
	__u8 *map = new_object(&self->gpu, A, variant->placement, NULL);

	ASSERT_EQ(0, fill(&self->gpu, A + 3, SIZE - 4, 0x5a));
	EXPECT_EQ(0, wait_idle(&self->gpu, 0));
	EXPECT_TRUE(all_bytes(map, 0, 3));
	EXPECT_TRUE(all_bytes(map + 3, 0x5a, SIZE - 4));
	EXPECT_EQ(0, map[SIZE - 1]);
}

TEST_F(memory, unaligned_copy_stays_in_range)
{
	__u8 *to = new_object(&self->gpu, A, variant->placement, NULL);

	write_pattern(new_object(&self->gpu, B, XE_VRAM, NULL));
	ASSERT_EQ(0, copy(&self->gpu, A + 1, B + 5, SIZE - 5));
	EXPECT_EQ(0, to[0]);
	EXPECT_EQ(0, memcmp(to + 1, pattern() + 5, SIZE - 5));
	EXPECT_TRUE(all_bytes(to + SIZE - 4, 0, 4));
}

TEST_F(memory, dmabuf_outlives_its_handle)
{
	__u32 handle, again;
	__u8 *map = write_pattern(new_object(&self->gpu, 0, variant->placement, &handle));
	int dmabuf = xe_bo_export(self->gpu.fd, handle);

	ASSERT_LE(0, dmabuf);
	ASSERT_EQ(0, munmap(map, SIZE));
	ASSERT_EQ(0, xe_bo_close(self->gpu.fd, handle));
	EXPECT_EQ(SIZE, lseek(dmabuf, 0, SEEK_END));

	map = mmap(NULL, SIZE - PAGE, PROT_READ, MAP_SHARED, dmabuf, PAGE);
	ASSERT_NE(MAP_FAILED, map);
	EXPECT_EQ(0, memcmp(map, pattern() + PAGE, SIZE - PAGE));

	ASSERT_EQ(0, xe_bo_import(self->gpu.fd, dmabuf, &again));
	ASSERT_EQ(0, bind_object(&self->gpu, A, again, 0, SIZE));
	ASSERT_EQ(0, fill(&self->gpu, A, SIZE, 7));
	EXPECT_TRUE(all_bytes(map, 7, SIZE - PAGE));
}

TEST_F(memory, private_object_stays_in_its_vm)
{
	struct gpu *gpu = &self->gpu;
	__u32 handle;

	ASSERT_EQ(0, xe_bo_create(gpu->fd, SIZE, variant->placement, gpu->vm, &handle));
	EXPECT_EQ(-EPERM, xe_bo_export(gpu->fd, handle));
	EXPECT_EQ(0, bind_object(gpu, A, handle, 0, SIZE));
	ASSERT_EQ(0, xe_vm_create(gpu->fd, &gpu->vm));
	EXPECT_EQ(-EINVAL, bind_object(gpu, A, handle, 0, SIZE));
}

FIXTURE(simgpu)
{
	struct gpu gpu;
};

FIXTURE_SETUP(simgpu)
{
	gpu_open(_metadata, &self->gpu);
}

FIXTURE_TEARDOWN(simgpu)
{
	close(self->gpu.fd);
}

TEST_F(simgpu, bad_objects_are_refused)
{
	static const struct {
		int err;
		__u64 size;
		__u32 placement, vm;
	} cases[] = {
		{ -EINVAL, 0, XE_SYSTEM },	    { -EINVAL, PAGE + 1, XE_SYSTEM },
		{ -EINVAL, PAGE, XE_VRAM },	    { -EINVAL, SIZE, 0 },
		{ -EINVAL, SIZE, XE_VRAM_TILE(2) }, { -ENOENT, SIZE, XE_VRAM, 99 },
		{ -ENOMEM, 1ULL << 50, XE_VRAM },   { -ENOMEM, 1ULL << 50, XE_SYSTEM },
	};
	__u32 handle;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_EQ(cases[i].err, xe_bo_create(self->gpu.fd, cases[i].size,
						     cases[i].placement, cases[i].vm, &handle));
	EXPECT_EQ(0, vram_used(&self->gpu));
}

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

TEST_F_TIMEOUT(simgpu, full_vram_falls_back_where_allowed, 120)
{
	struct gpu *gpu = &self->gpu;
	struct drm_xe_mem_region vram = {};
	__u32 all, handle;
	__u8 *map;

	ASSERT_EQ(0, xe_region(gpu->fd, XE_VRAM, &vram));
	ASSERT_EQ(0, xe_bo_create(gpu->fd, vram.total_size, XE_VRAM, 0, &all));
	EXPECT_EQ(-ENOMEM, xe_bo_create(gpu->fd, XE_VRAM_PAGE, XE_VRAM, 0, &handle));
	map = write_pattern(new_object(gpu, 0, XE_VRAM | XE_SYSTEM, &handle));

	ASSERT_EQ(0, xe_bo_close(gpu->fd, all));
	EXPECT_EQ(0, vram_used(gpu));
	ASSERT_EQ(0, bind_object(gpu, A, handle, 0, SIZE));
	EXPECT_EQ(SIZE, vram_used(gpu));
	EXPECT_EQ(0, memcmp(map, pattern(), SIZE));
}

TEST_F(simgpu, mappings_follow_migration)
{
	struct gpu *gpu = &self->gpu;
	__u32 handle;
	__u8 *map = write_pattern(new_object(gpu, A, XE_VRAM | XE_SYSTEM, &handle));
	int dmabuf = xe_bo_export(gpu->fd, handle);
	__u8 *shared = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, dmabuf, 0);

	ASSERT_NE(MAP_FAILED, shared);
	ASSERT_EQ(0, memcmp(shared, pattern(), SIZE));
	ASSERT_EQ(0, cpu_access(dmabuf, DMA_BUF_SYNC_WRITE));
	EXPECT_EQ(SIZE, vram_used(gpu));

	ASSERT_EQ(0, cpu_access(dmabuf, DMA_BUF_SYNC_READ));
	EXPECT_EQ(0, vram_used(gpu));
	EXPECT_EQ(0, memcmp(shared, pattern(), SIZE));
	memset(map, 1, SIZE);

	ASSERT_EQ(0, fill(gpu, A, PAGE, 2));
	EXPECT_EQ(SIZE, vram_used(gpu));
	EXPECT_TRUE(all_bytes(map, 2, PAGE));
	EXPECT_TRUE(all_bytes(shared, 2, PAGE));
	EXPECT_TRUE(all_bytes(shared + PAGE, 1, SIZE - PAGE));
}

TEST_F(simgpu, vram_only_object_does_not_migrate)
{
	__u32 handle;

	new_object(&self->gpu, 0, XE_VRAM, &handle);
	EXPECT_EQ(0, cpu_access(xe_bo_export(self->gpu.fd, handle), DMA_BUF_SYNC_READ));
	EXPECT_EQ(SIZE, vram_used(&self->gpu));
}

TEST_F(simgpu, matrix_copy_honours_pitches)
{
	__u8 *to = new_object(&self->gpu, A, XE_VRAM, NULL);

	write_pattern(new_object(&self->gpu, B, XE_SYSTEM, NULL));
	EMIT(&self->gpu, COPY_ROWS, 900 - 1, 100 - 1, 3000 - 1, 1000 - 1, B, 0, A, 0, 0);
	ASSERT_EQ(0, submit(&self->gpu));
	for (size_t row = 0; row < 100; row++) {
		ASSERT_EQ(0, memcmp(to + row * 1000, pattern() + row * 3000, 900));
		ASSERT_TRUE(all_bytes(to + row * 1000 + 900, 0, 100));
	}
	EXPECT_TRUE(all_bytes(to + 100000, 0, PAGE));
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
	EXPECT_EQ(0, memcmp(to, pattern() + 5 * PAGE, PAGE));
	EXPECT_EQ(0, memcmp(to + PAGE, pattern() + 7 * PAGE, PAGE));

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
	EXPECT_EQ(0, memcmp(user + 9, pattern(), SIZE - 9));
}

TEST_F(simgpu, foreign_dmabuf_is_imported)
{
	int memfd = memfd_create("simgpu_test", MFD_ALLOW_SEALING), dmabuf;
	struct udmabuf_create create = { .memfd = memfd, .size = SIZE };
	struct gpu *gpu = &self->gpu;
	__u8 *pages, *map;
	__u32 handle;

	ASSERT_EQ(0, ftruncate(memfd, SIZE));
	ASSERT_EQ(0, fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	pages = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, memfd, 0);
	ASSERT_NE(MAP_FAILED, pages);
	dmabuf = ioctl(open("/dev/udmabuf", O_RDWR), UDMABUF_CREATE, &create);
	ASSERT_LE(0, dmabuf);

	ASSERT_EQ(0, xe_bo_import(gpu->fd, dmabuf, &handle));
	ASSERT_EQ(0, bind_object(gpu, A, handle, 0, SIZE));
	write_pattern(new_object(gpu, B, XE_VRAM, NULL));
	ASSERT_EQ(0, copy(gpu, A, B, SIZE));
	EXPECT_EQ(0, memcmp(pages, pattern(), SIZE));

	map = xe_bo_mmap(gpu->fd, handle, SIZE);
	ASSERT_NE(NULL, map);
	EXPECT_EQ(0, memcmp(map, pattern(), SIZE));
}

TEST_F(simgpu, import_follows_another_gpus_migration)
{
	struct gpu *gpu = &self->gpu, owner = { .metadata = _metadata, .fd = xe_open(1) };
	__u32 handle;
	__u8 *map;
	int dmabuf;

	if (owner.fd < 0)
		SKIP(return, "needs peerprobe-lab --gpus 2");

	map = new_object(&owner, 0, XE_VRAM | XE_SYSTEM, &handle);
	dmabuf = xe_bo_export(owner.fd, handle);
	ASSERT_EQ(0, xe_bo_import(gpu->fd, dmabuf, &handle));
	ASSERT_EQ(0, bind_object(gpu, A, handle, 0, SIZE));
	write_pattern(new_object(gpu, B, XE_VRAM, NULL));
	ASSERT_EQ(0, copy(gpu, A, B, SIZE));

	ASSERT_EQ(0, cpu_access(dmabuf, DMA_BUF_SYNC_READ));
	EXPECT_EQ(0, vram_used(&owner));
	/* A stale mapping would now write to this object instead. */
	new_object(&owner, 0, XE_VRAM, NULL);

	ASSERT_EQ(0, fill(gpu, A, PAGE, 3));
	EXPECT_TRUE(all_bytes(map, 3, PAGE));
	EXPECT_EQ(0, memcmp(map + PAGE, pattern() + PAGE, SIZE - PAGE));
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
	EXPECT_EQ(0, memcmp(gpu->control->words, expected, sizeof(expected)));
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

TEST_F(simgpu, unbinding_cuts_off_old_users)
{
	struct gpu *old = &self->gpu, fresh = { .metadata = _metadata };
	char device[XE_PCI_NAME_SIZE];
	__u32 handle;
	__u8 *stale = write_pattern(new_object(old, A, XE_VRAM, &handle)), *map;
	int dmabuf = xe_bo_export(old->fd, handle), pipes[2];

	ASSERT_EQ(0, pipe(pipes));
	ASSERT_EQ(0, xe_pci_name(old->fd, device));
	EMIT(old, WAIT_EQUAL, 1, WORD(0), 0, 0);
	ASSERT_EQ(0, fill(old, A, SIZE, 9));
	ASSERT_EQ(0, lab_control_driver("simgpu", "unbind", device));
	ASSERT_EQ(0, lab_control_driver("simgpu", "bind", device));

	EXPECT_EQ(-ENODEV, wait_idle(old, 0));
	/* Through a system call, the dead mapping gives an error and no signal. */
	EXPECT_EQ(-1, write(pipes[1], stale, 1));

	gpu_open(_metadata, &fresh);
	map = new_object(&fresh, A, XE_VRAM, NULL);
	old->control->words[0] = 1;
	usleep(100000);
	EXPECT_TRUE(all_bytes(map, 0, SIZE));
	EXPECT_EQ(-ENODEV, xe_bo_import(fresh.fd, dmabuf, &handle));
}

FIXTURE(bad_batch)
{
	struct gpu gpu;
};

FIXTURE_SETUP(bad_batch)
{
	gpu_open(_metadata, &self->gpu);
}

FIXTURE_TEARDOWN(bad_batch)
{
	close(self->gpu.fd);
}

FIXTURE_VARIANT(bad_batch)
{
	int err;
	const char *message;
	__u32 batch[8];
};

/* clang-format off */
FIXTURE_VARIANT_ADD(bad_batch, unknown) { -EOPNOTSUPP, "unknown command", { 0xffffffff } };

FIXTURE_VARIANT_ADD(bad_batch, kernel) { -EOPNOTSUPP, "COMPUTE_WALKER", { 0x72080000 } };

FIXTURE_VARIANT_ADD(bad_batch, predicated) { -EOPNOTSUPP, "MI_SET_PREDICATE", { 1 << 23 | 1 } };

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
