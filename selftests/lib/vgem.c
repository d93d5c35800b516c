// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <drm/vgem_drm.h>

#include "system.h"
#include "vgem.h"
#include "xe_device.h"

#define PRIMARY_MINORS 64
#define ROW 4096

static int find_vgem(void)
{
	for (int minor = 0; minor < PRIMARY_MINORS; minor++) {
		char path[32], name[8] = "";
		struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };
		int fd;

		snprintf(path, sizeof(path), "/dev/dri/card%d", minor);
		fd = open(path, O_RDWR | O_CLOEXEC);
		if (fd < 0)
			continue;
		if (!xe_ioctl(fd, DRM_IOCTL_VERSION, &version) && !strcmp(name, "vgem"))
			return fd;
		close(fd);
	}
	return -ENODEV;
}

int vgem_create(struct vgem_object *object, size_t size)
{
	struct drm_mode_create_dumb create = { .width = ROW, .height = size / ROW, .bpp = 8 };
	struct drm_mode_map_dumb map = {};
	int err;

	object->device = find_vgem();
	if (object->device < 0 && try_modprobe("vgem"))
		object->device = find_vgem();
	if (object->device < 0)
		return object->device;

	err = xe_ioctl(object->device, DRM_IOCTL_MODE_CREATE_DUMB, &create);
	object->handle = create.handle;
	map.handle = create.handle;
	err = err ?: xe_ioctl(object->device, DRM_IOCTL_MODE_MAP_DUMB, &map);
	if (err)
		return err;
	object->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, object->device,
			     (off_t)map.offset);
	return object->bytes == MAP_FAILED ? -errno : 0;
}

int vgem_export(const struct vgem_object *object, bool writable)
{
	struct drm_prime_handle prime = { object->handle, DRM_CLOEXEC | (writable ? DRM_RDWR : 0) };

	return xe_ioctl(object->device, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime) ?: prime.fd;
}

int vgem_attach_fence(const struct vgem_object *object, bool write)
{
	struct drm_vgem_fence_attach attach = { object->handle, write ? VGEM_FENCE_WRITE : 0 };
	int err = xe_ioctl(object->device, DRM_IOCTL_VGEM_FENCE_ATTACH, &attach);

	return err ?: (int)attach.out_fence;
}

int vgem_signal_fence(const struct vgem_object *object, int fence)
{
	struct drm_vgem_fence_signal signal = { .fence = fence };

	return xe_ioctl(object->device, DRM_IOCTL_VGEM_FENCE_SIGNAL, &signal);
}
