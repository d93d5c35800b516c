// SPDX-License-Identifier: GPL-2.0
/* simgpu's buffer objects: their placement, migration, export and import. */
#include <sys/ioctl.h>

#include <linux/dma-buf.h>
#include <linux/udmabuf.h>

#include "lib/buffer.h"
#include "lib/simgpu.h"

PROGRAM_NEEDS(lab_missing());

static __u64 vram_used(struct gpu *gpu)
{
	struct __test_metadata *_metadata = gpu->metadata;
	struct drm_xe_mem_region region = {};

	ASSERT_EQ(0, xe_region(gpu->fd, XE_VRAM, &region));
	return region.used;
}

static int cpu_access(int dmabuf, __u64 direction)
{
	struct dma_buf_sync sync = { .flags = DMA_BUF_SYNC_START | direction };

	return xe_ioctl(dmabuf, DMA_BUF_IOCTL_SYNC, &sync);
}

GPU_FIXTURE(memory);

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
	EXPECT_TRUE(same_bytes(pattern() + 5, to + 1, SIZE - 5));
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
	EXPECT_TRUE(same_bytes(pattern() + PAGE, map, SIZE - PAGE));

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

GPU_FIXTURE(simgpu);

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
	EXPECT_TRUE(same_bytes(pattern(), map, SIZE));
}

TEST_F(simgpu, mappings_follow_migration)
{
	struct gpu *gpu = &self->gpu;
	__u32 handle;
	__u8 *map = write_pattern(new_object(gpu, A, XE_VRAM | XE_SYSTEM, &handle));
	int dmabuf = xe_bo_export(gpu->fd, handle);
	__u8 *shared = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, dmabuf, 0);

	ASSERT_NE(MAP_FAILED, shared);
	ASSERT_TRUE(same_bytes(pattern(), shared, SIZE));
	ASSERT_EQ(0, cpu_access(dmabuf, DMA_BUF_SYNC_WRITE));
	EXPECT_EQ(SIZE, vram_used(gpu));

	ASSERT_EQ(0, cpu_access(dmabuf, DMA_BUF_SYNC_READ));
	EXPECT_EQ(0, vram_used(gpu));
	EXPECT_TRUE(same_bytes(pattern(), shared, SIZE));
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

TEST_F(simgpu, foreign_dmabuf_is_imported)
{
	int memfd = memfd_create("foreign", MFD_ALLOW_SEALING), dmabuf;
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
	EXPECT_TRUE(same_bytes(pattern(), pages, SIZE));

	map = xe_bo_mmap(gpu->fd, handle, SIZE);
	ASSERT_NE(NULL, map);
	EXPECT_TRUE(same_bytes(pattern(), map, SIZE));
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
	EXPECT_TRUE(same_bytes(pattern() + PAGE, map + PAGE, SIZE - PAGE));
}

/* Whether the usage statistics of the DRM file @fd have this line. */
static bool usage_has(int fd, const char *key, const char *value)
{
	char path[64], line[64], text[4096] = "";
	int info;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	snprintf(line, sizeof(line), "\ndrm-%s:\t%s\n", key, value);
	info = open(path, O_RDONLY);
	if (read(info, text, sizeof(text) - 1) < 0)
		text[0] = '\0';
	close(info);
	return strstr(text, line);
}

FIXTURE(usage)
{
	struct gpu gpu;
};

FIXTURE_VARIANT(usage)
{
	const char *exporter, *in_vram, *in_system, *unmapped;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(usage, xe) { "xe", "resident-vram0", "resident-gtt", "total-system" };

FIXTURE_VARIANT_ADD(usage, i915) { "i915", "resident-local0", "resident-system0", "total-system0" };
/* clang-format on */

FIXTURE_SETUP(usage)
{
	ASSERT_EQ(0, lab_set_exporter(variant->exporter));
	gpu_open(_metadata, &self->gpu);
}

FIXTURE_TEARDOWN_PARENT(usage)
{
	lab_set_exporter("xe");
}

TEST_F(usage, a_fresh_file_counts_one_object_where_it_lies)
{
	int fresh = xe_open(0), dmabuf;
	__u32 handle;

	new_object(&self->gpu, 0, XE_VRAM, NULL);
	new_object(&self->gpu, 0, XE_SYSTEM, NULL);
	new_object(&self->gpu, 0, XE_VRAM | XE_SYSTEM, &handle);
	dmabuf = xe_bo_export(self->gpu.fd, handle);
	ASSERT_EQ(0, xe_bo_import(fresh, dmabuf, &handle));

	EXPECT_TRUE(usage_has(self->gpu.fd, variant->in_vram, "10 MiB"));
	EXPECT_TRUE(usage_has(self->gpu.fd, variant->in_system, "5 MiB"));
	EXPECT_TRUE(usage_has(fresh, variant->in_vram, "5 MiB"));
	EXPECT_TRUE(usage_has(fresh, variant->in_system, "0"));
}

TEST_F(usage, an_import_is_resident_once_it_is_bound)
{
	struct buffer foreign;
	__u32 handle;

	ASSERT_EQ(0, buffer_from_udmabuf(&foreign, 3 * PAGE));
	ASSERT_EQ(0, xe_bo_import(self->gpu.fd, foreign.fd, &handle));
	EXPECT_TRUE(usage_has(self->gpu.fd, variant->unmapped, "12 KiB"));
	EXPECT_TRUE(usage_has(self->gpu.fd, variant->in_system, "0"));
	ASSERT_EQ(0, bind_object(&self->gpu, A, handle, 0, foreign.size));
	EXPECT_TRUE(usage_has(self->gpu.fd, variant->in_system, "12 KiB"));
}

TEST_F(simgpu, usage_follows_migration)
{
	int fd = self->gpu.fd;
	__u32 handle;

	new_object(&self->gpu, 0, XE_VRAM | XE_SYSTEM, &handle);
	EXPECT_TRUE(usage_has(fd, "total-vram0", "5 MiB"));
	EXPECT_TRUE(usage_has(fd, "shared-vram0", "0"));
	ASSERT_EQ(0, cpu_access(xe_bo_export(fd, handle), DMA_BUF_SYNC_READ));
	EXPECT_TRUE(usage_has(fd, "total-vram0", "0"));
	EXPECT_TRUE(usage_has(fd, "shared-gtt", "5 MiB"));
	EXPECT_TRUE(usage_has(fd, "resident-gtt", "5 MiB"));
}

static int bind_from(int owner, int importer)
{
	struct gpu gpu = { .fd = importer };
	__u32 handle;

	return xe_bo_create(owner, SIZE, XE_VRAM, 0, &handle)			    ?:
		       xe_bo_import(importer, xe_bo_export(owner, handle), &handle) ?:
		       xe_vm_create(importer, &gpu.vm)				    ?:
		       bind_object(&gpu, A, handle, 0, SIZE);
}

TEST_F(simgpu, import_refuses_what_is_neither_ram_nor_vram)
{
	int first = self->gpu.fd, second = xe_open(1);

	if (second < 0)
		SKIP(return, "needs peerprobe-lab --gpus 2");

	/* Both ways, since what lies beyond the lower BAR is the higher one. */
	ASSERT_EQ(0, lab_inject("outside-bar", 0x21000, 0));
	EXPECT_EQ(-EFAULT, bind_from(first, second) ?: bind_from(second, first));
	lab_inject("none", 0x21000, 0);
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

TEST_HARNESS_MAIN
