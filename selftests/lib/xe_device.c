// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "xe_device.h"

#define FIRST_RENDER_MINOR 128
#define RENDER_MINORS 64

int xe_ioctl(int fd, unsigned long request, void *args)
{
	while (ioctl(fd, request, args))
		if (errno != EINTR)
			return -errno;
	return 0;
}

static bool is_xe(int fd)
{
	char name[8] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };

	return !xe_ioctl(fd, DRM_IOCTL_VERSION, &version) && !strcmp(name, "xe");
}

int xe_open(unsigned int index)
{
	for (int i = 0; i < RENDER_MINORS; i++) {
		char path[32];
		int fd;

		snprintf(path, sizeof(path), "/dev/dri/renderD%d", FIRST_RENDER_MINOR + i);
		fd = open(path, O_RDWR | O_CLOEXEC);
		if (fd < 0)
			continue;
		if (is_xe(fd) && index-- == 0)
			return fd;
		close(fd);
	}
	return -ENODEV;
}

int xe_pci_name(int xe, char name[XE_PCI_NAME_SIZE])
{
	char link[64], target[PATH_MAX] = "";
	const char *slash;
	struct stat node;

	if (fstat(xe, &node))
		return -errno;
	snprintf(link, sizeof(link), "/sys/dev/char/%u:%u/device", major(node.st_rdev),
		 minor(node.st_rdev));
	if (readlink(link, target, sizeof(target) - 1) < 0)
		return -errno;

	slash = strrchr(target, '/');
	if (!slash || snprintf(name, XE_PCI_NAME_SIZE, "%s", slash + 1) >= XE_PCI_NAME_SIZE)
		return -ENODEV;
	return 0;
}

int xe_region(int xe, __u32 placement, struct drm_xe_mem_region *region)
{
	struct drm_xe_device_query query = { .query = DRM_XE_DEVICE_QUERY_MEM_REGIONS };
	__u64 reply[128] = {};
	const struct drm_xe_query_mem_regions *list = (void *)reply;
	int err;

	err = xe_ioctl(xe, DRM_IOCTL_XE_DEVICE_QUERY, &query);
	if (err)
		return err;
	if (query.size > sizeof(reply))
		return -E2BIG;

	query.data = (uintptr_t)reply;
	err = xe_ioctl(xe, DRM_IOCTL_XE_DEVICE_QUERY, &query);
	if (err)
		return err;

	for (__u32 i = 0; i < list->num_mem_regions; i++) {
		if (placement == 1U << list->mem_regions[i].instance) {
			*region = list->mem_regions[i];
			return 0;
		}
	}
	return -ENOENT;
}

int xe_bo_create(int xe, __u64 size, __u32 placement, __u32 vm, __u32 *handle)
{
	struct drm_xe_gem_create args = {
		.size = size,
		.placement = placement,
		.vm_id = vm,
		.cpu_caching = DRM_XE_GEM_CPU_CACHING_WB,
	};
	int err;

	if (placement != XE_SYSTEM) {
		args.cpu_caching = DRM_XE_GEM_CPU_CACHING_WC;
		/* Behind a small BAR, neither the CPU nor a peer reaches the rest. */
		args.flags = DRM_XE_GEM_CREATE_FLAG_NEEDS_VISIBLE_VRAM;
	}
	err = xe_ioctl(xe, DRM_IOCTL_XE_GEM_CREATE, &args);
	*handle = args.handle;
	return err;
}

int xe_bo_close(int xe, __u32 handle)
{
	struct drm_gem_close args = { .handle = handle };

	return xe_ioctl(xe, DRM_IOCTL_GEM_CLOSE, &args);
}

int xe_bo_import(int xe, int dmabuf, __u32 *handle)
{
	struct drm_prime_handle args = { .fd = dmabuf };
	int err = xe_ioctl(xe, DRM_IOCTL_PRIME_FD_TO_HANDLE, &args);

	*handle = args.handle;
	return err;
}

int xe_bo_export(int xe, __u32 handle)
{
	struct drm_prime_handle args = { .handle = handle, .flags = DRM_CLOEXEC | DRM_RDWR };
	int err = xe_ioctl(xe, DRM_IOCTL_PRIME_HANDLE_TO_FD, &args);

	return err ? err : args.fd;
}

void *xe_bo_mmap(int xe, __u32 handle, size_t size)
{
	struct drm_xe_gem_mmap_offset args = { .handle = handle };
	void *map;

	if (xe_ioctl(xe, DRM_IOCTL_XE_GEM_MMAP_OFFSET, &args))
		return NULL;
	map = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, xe, (off_t)args.offset);
	return map == MAP_FAILED ? NULL : map;
}

int xe_vm_create(int xe, __u32 *vm)
{
	struct drm_xe_vm_create args = { .flags = DRM_XE_VM_CREATE_FLAG_LR_MODE };
	int err = xe_ioctl(xe, DRM_IOCTL_XE_VM_CREATE, &args);

	*vm = args.vm_id;
	return err;
}

int xe_vm_bind(int xe, __u32 vm, const struct drm_xe_vm_bind_op *op)
{
	struct drm_xe_vm_bind args = { .vm_id = vm, .num_binds = 1, .bind = *op };

	return xe_ioctl(xe, DRM_IOCTL_XE_VM_BIND, &args);
}

int xe_queue_create(int xe, __u32 vm, __u32 *queue)
{
	struct drm_xe_engine_class_instance engine = { .engine_class = DRM_XE_ENGINE_CLASS_COPY };
	struct drm_xe_exec_queue_create args = {
		.width = 1,
		.num_placements = 1,
		.vm_id = vm,
		.instances = (uintptr_t)&engine,
	};
	int err = xe_ioctl(xe, DRM_IOCTL_XE_EXEC_QUEUE_CREATE, &args);

	*queue = args.exec_queue_id;
	return err;
}

int xe_queue_banned(int xe, __u32 queue)
{
	struct drm_xe_exec_queue_get_property args = {
		.exec_queue_id = queue,
		.property = DRM_XE_EXEC_QUEUE_GET_PROPERTY_BAN,
	};
	int err = xe_ioctl(xe, DRM_IOCTL_XE_EXEC_QUEUE_GET_PROPERTY, &args);

	return err ? err : args.value != 0;
}

int xe_exec(int xe, __u32 queue, __u64 batch, __u64 fence, __u64 value)
{
	struct drm_xe_sync sync = {
		.type = DRM_XE_SYNC_TYPE_USER_FENCE,
		.flags = DRM_XE_SYNC_FLAG_SIGNAL,
		.addr = fence,
		.timeline_value = value,
	};
	struct drm_xe_exec args = {
		.exec_queue_id = queue,
		.num_syncs = 1,
		.syncs = (uintptr_t)&sync,
		.address = batch,
		.num_batch_buffer = 1,
	};

	return xe_ioctl(xe, DRM_IOCTL_XE_EXEC, &args);
}

int xe_wait(int xe, __u32 queue, const __u64 *fence, __u64 value, __s64 timeout_ns)
{
	struct drm_xe_wait_user_fence args = {
		.addr = (uintptr_t)fence,
		.op = DRM_XE_UFENCE_WAIT_OP_EQ,
		.value = value,
		.mask = UINT64_MAX,
		.timeout = timeout_ns,
		.exec_queue_id = queue,
	};

	return xe_ioctl(xe, DRM_IOCTL_XE_WAIT_USER_FENCE, &args);
}
