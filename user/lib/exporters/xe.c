// SPDX-License-Identifier: MIT
/* An xe buffer object made without the runtime: a fault that shows here too is the kernel's. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/render_node.h"
#include "base/xe_abi.h"
#include "exporter.h"

static int open_if_xe(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0 || !strcmp(pp_drm_driver(fd).text, "xe"))
		return fd;
	close(fd);
	return -1;
}

static int open_device(const char *gpu, struct pp_text *address)
{
	struct pp_render_node node;
	int fd = -1;

	for (size_t i = 0; fd < 0 && pp_render_node_at(i, &node); i++) {
		*address = node.address;
		if (!gpu || !strcmp(address->text, gpu))
			fd = open_if_xe(node.path.text);
	}
	return fd >= 0 ? fd : pp_fail(-EOPNOTSUPP, "no GPU in use here has the xe driver");
}

static int find_region(int device, uint16_t class, struct xe_region *region)
{
	struct xe_regions regions = {};

	if (!xe_query_regions(device, &regions))
		return pp_fail(-EIO, "xe does not list its memory regions");
	for (uint32_t i = 0; i < regions.count; i++) {
		*region = regions.items[i];
		if (region->class == class)
			return 0;
	}
	return pp_fail(-EOPNOTSUPP, "the GPU has no VRAM");
}

static int create(struct pp_export *exported, int device)
{
	bool vram = exported->variant & PP_XE_VRAM;
	struct xe_create object = {
		.flags = vram ? XE_NEEDS_VISIBLE_VRAM : 0,
		.caching = vram ? XE_CACHING_WC : XE_CACHING_WB,
	};
	struct drm_prime_handle prime = { .flags = DRM_CLOEXEC | DRM_RDWR };
	struct xe_mmap_offset map = {};
	struct xe_region region = {}, system = {};
	int err = find_region(device, vram ? XE_CLASS_VRAM : XE_CLASS_SYSTEM, &region);

	if (!err && vram && exported->variant & PP_XE_SYSTEM) {
		err = find_region(device, XE_CLASS_SYSTEM, &system);
		object.placement = 1U << system.instance;
	}
	if (err)
		return err;
	exported->length = pp_round_up(exported->size, pp_max(region.page_size, PP_PAGE));
	object.size = exported->length;
	object.placement |= 1U << region.instance;
	if (xe_command(device, XE_GEM_CREATE, &object, sizeof(object)))
		return pp_export_refused("an xe buffer object");
	map.handle = object.handle;
	prime.handle = object.handle;
	if (xe_command(device, XE_GEM_MMAP_OFFSET, &map, sizeof(map)) ||
	    pp_drm_call(device, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime))
		return pp_export_refused("an xe buffer object's dma-buf");
	exported->dmabuf = prime.fd;
	return pp_export_map(exported, device, map.offset);
}

int pp_export_xe(struct pp_export *exported)
{
	int device = open_device(exported->wanted_gpu, &exported->gpu), err;

	if (device < 0)
		return device;
	err = create(exported, device);
	close(device);
	return err;
}

int pp_xe_vram(const char *gpu, struct pp_xe_vram *vram)
{
	struct xe_region region = {};
	struct pp_text address;
	int device = open_device(gpu, &address), err;

	if (device < 0)
		return device;
	err = find_region(device, XE_CLASS_VRAM, &region);
	close(device);
	*vram = (struct pp_xe_vram){
		region.size, region.visible_size - pp_min(region.visible_used, region.visible_size)
	};
	return err;
}

int pp_xe_check_room(const char *gpu, uint64_t size)
{
	struct pp_xe_vram vram = {};
	int err = pp_xe_vram(gpu, &vram);

	if (!err && size > vram.room)
		return pp_fail(-ENOMEM, "only %s is free", pp_size_text(vram.room).text);
	return err;
}
