/* SPDX-License-Identifier: MIT */
/* The little of xe's ABI that is needed. Debian 12's libdrm predates it. */
#ifndef PP_XE_ABI_H
#define PP_XE_ABI_H

#include <xf86drm.h>

#include "render_node.h"

#include "util.h"

enum {
	XE_DEVICE_QUERY,
	XE_GEM_CREATE,
	XE_GEM_MMAP_OFFSET
};

enum {
	XE_CLASS_SYSTEM,
	XE_CLASS_VRAM
};

enum {
	XE_CACHING_WB = 1,
	XE_CACHING_WC
};

#define XE_QUERY_MEM_REGIONS 1
#define XE_NEEDS_VISIBLE_VRAM (1U << 2)
#define XE_MAX_REGIONS 16

struct xe_query {
	uint64_t extensions;
	uint32_t query, size;
	uint64_t data, reserved[2];
};

struct xe_region {
	uint16_t class, instance;
	uint32_t page_size;
	uint64_t size, used, visible_size, visible_used, reserved[6];
};

struct xe_regions {
	uint32_t count, pad;
	struct xe_region items[XE_MAX_REGIONS];
};

struct xe_create {
	uint64_t extensions, size;
	uint32_t placement, flags, vm, handle;
	uint16_t caching, pad[3];
	uint64_t reserved[2];
};

struct xe_mmap_offset {
	uint64_t extensions;
	uint32_t handle, flags;
	uint64_t offset, reserved[2];
};

static inline int xe_command(int device, unsigned int command, void *request, size_t size)
{
	return pp_drm_call(device,
			   DRM_IOC(DRM_IOC_READWRITE, DRM_IOCTL_BASE, DRM_COMMAND_BASE + command,
				   size),
			   request);
}

static inline bool xe_query_regions(int device, struct xe_regions *regions)
{
	struct xe_query query = { .query = XE_QUERY_MEM_REGIONS, .data = (uintptr_t)regions };

	/* The first call gives the size, which the second must repeat. */
	return !xe_command(device, XE_DEVICE_QUERY, &query, sizeof(query)) &&
	       query.size <= sizeof(*regions) &&
	       !xe_command(device, XE_DEVICE_QUERY, &query, sizeof(query)) &&
	       regions->count <= XE_MAX_REGIONS;
}

#endif
