/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A machine made of files under a temporary root, and an ioctl() for its render nodes, each of
 * which is a file that holds "DRIVER TILES BYTES-PER-TILE". A failure to build one aborts.
 */
#ifndef FAKE_MACHINE_H
#define FAKE_MACHINE_H

#include <assert.h>
#include <fcntl.h>
#include <ftw.h>
#include <i915_drm.h>
#include <limits.h>
#include <linux/pci_regs.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include <drm/xe_drm.h>

#include "base/util.h"

#define AER_AT 0x100
#define ACS_AT 0x148

static char root[32] = "/tmp/peerprobe-machine-XXXXXX";

/* The path under the root, whose directories then exist. It lasts until the next call. */
static PP_PRINTF(1, 2) const char *at(const char *format, ...)
{
	static char path[PATH_MAX];
	int length = sprintf(path, "%s", root);
	va_list args;

	va_start(args, format);
	vsnprintf(path + length, sizeof(path) - length, format, args);
	va_end(args);
	for (char *slash = path + length; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0755);
		*slash = '/';
	}
	return path;
}

static void put_bytes(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "we");

	assert(file);
	fwrite(bytes, 1, size, file);
	fclose(file);
}

static PP_PRINTF(2, 3) void put(const char *path, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	put_bytes(path, text, vsnprintf(text, sizeof(text), format, args));
	va_end(args);
}

static PP_PRINTF(2, 3) void put_link(const char *path, const char *format, ...)
{
	char target[PATH_MAX];
	int length = sprintf(target, "%s", root);
	va_list args;

	va_start(args, format);
	vsnprintf(target + length, sizeof(target) - length, format, args);
	va_end(args);
	unlink(path);
	if (symlink(target, path))
		abort();
}

#define in_function(address, file) at("/sys/bus/pci/devices/%s/%s", address, file)

static void set_ids(const char *address, uint32_t ids)
{
	put(in_function(address, "vendor"), "0x%04x\n", ids >> 16);
	put(in_function(address, "device"), "0x%04x\n", ids & 0xffff);
}

static void set_driver(const char *address, const char *driver)
{
	unlink(in_function(address, "driver"));
	if (driver)
		put_link(in_function(address, "driver"), "/sys/bus/pci/drivers/%s", driver);
}

static void set_acs(const char *address, uint16_t control)
{
	uint32_t config[PCI_CFG_SPACE_EXP_SIZE / 4] = {
		[AER_AT / 4] = ACS_AT << 20 | PCI_EXT_CAP_ID_ERR,
		[ACS_AT / 4] = PCI_EXT_CAP_ID_ACS,
		[ACS_AT / 4 + 1] = (uint32_t)control << 16 | 0x7f,
	};

	put_bytes(in_function(address, "config"), config, sizeof(config));
}

/* What a reader without CAP_SYS_ADMIN gets. */
static inline void hide_config(const char *address)
{
	if (truncate(in_function(address, "config"), PCI_STD_HEADER_SIZEOF))
		abort();
}

static inline void set_iommu(const char *address, int group, const char *type)
{
	put(at("/sys/kernel/iommu_groups/%d/type", group), "%s\n", type);
	put_link(in_function(address, "iommu_group"), "/sys/kernel/iommu_groups/%d", group);
}

/* @place is its path below /sys/devices. Returns its address. */
static const char *add_function(const char *place, uint32_t ids, uint16_t class, const char *driver)
{
	const char *address = strrchr(place, '/') + 1;

	put(at("/sys/devices/%s/class", place), "0x%04x00\n", class);
	put_link(at("/sys/bus/pci/devices/%s", address), "/sys/devices/%s", place);
	set_ids(address, ids);
	set_driver(address, driver);
	set_acs(address, 0);
	return address;
}

static inline void add_bridge(const char *place)
{
	add_function(place, 0x1000c030, 0x0604, "pcieport");
}

static inline void set_bar(const char *address, uint64_t start, uint64_t size)
{
	put(in_function(address, "resource"),
	    "0x90000000 0xafffffff 0x140204\n0x0 0x0 0x0\n%#" PRIx64 " %#" PRIx64 " 0x14220c\n",
	    start, start + size - 1);
}

static inline void set_drm(const char *address, int minor, const char *driver, int tiles,
			   uint64_t size)
{
	set_driver(address, driver);
	put(at("/sys/bus/pci/devices/%s/drm/renderD%d/dev", address, minor), "226:%d\n", minor);
	put(at("/dev/dri/renderD%d", minor), "%s %d %" PRIu64, driver, tiles, size);
}

/* A DMA channel or an RDMA NIC. */
static inline void add_class_device(const char *address, const char *class, const char *name)
{
	put(at("/sys/bus/pci/devices/%s/%s/%s/uevent", address, class, name), "\n");
	put_link(at("/sys/class/%s/%s", class, name), "/sys/bus/pci/devices/%s/%s/%s", address,
		 class, name);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

static void remove_tree(const char *path)
{
	nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

struct render_node {
	char driver[64];
	unsigned int tiles;
	uint64_t size;
};

static struct render_node read_node(int fd)
{
	struct render_node node = {};
	char *next;

	if (pread(fd, node.driver, sizeof(node.driver) - 1, 0) <= 0)
		abort();
	next = strchrnul(node.driver, ' ');
	*next++ = '\0';
	node.tiles = strtoul(next, &next, 10);
	node.size = strtoull(next, NULL, 10);
	return node;
}

static void answer_xe(struct render_node node, struct drm_xe_device_query *query)
{
	struct drm_xe_query_mem_regions *list = (void *)(uintptr_t)query->data;

	assert(query->query == DRM_XE_DEVICE_QUERY_MEM_REGIONS);
	if (!query->size) {
		query->size = sizeof(*list) + (node.tiles + 1) * sizeof(*list->mem_regions);
		return;
	}
	list->num_mem_regions = node.tiles + 1;
	for (unsigned int i = 0; i <= node.tiles; i++) {
		list->mem_regions[i].mem_class = i ? DRM_XE_MEM_REGION_CLASS_VRAM :
						     DRM_XE_MEM_REGION_CLASS_SYSMEM;
		list->mem_regions[i].total_size = i ? node.size : 512 * GIB;
	}
}

static void answer_i915(struct render_node node, struct drm_i915_query *query)
{
	struct drm_i915_query_item *item = (void *)(uintptr_t)query->items_ptr;
	struct drm_i915_query_memory_regions *list = (void *)(uintptr_t)item->data_ptr;

	assert(item->query_id == DRM_I915_QUERY_MEMORY_REGIONS);
	list->num_regions = node.tiles + 1;
	for (unsigned int i = 0; i <= node.tiles; i++) {
		list->regions[i].region.memory_class = i ? I915_MEMORY_CLASS_DEVICE :
							   I915_MEMORY_CLASS_SYSTEM;
		list->regions[i].probed_size = i ? node.size : 512 * GIB;
	}
}

int ioctl(int fd, unsigned long number, ...)
{
	struct render_node node = read_node(fd);
	struct drm_version *version;
	va_list arguments;
	void *request;

	va_start(arguments, number);
	request = va_arg(arguments, void *);
	va_end(arguments);
	version = request;

	if (number == DRM_IOCTL_VERSION)
		snprintf(version->name, version->name_len, "%s", node.driver);
	else if (!strcmp(node.driver, "xe") && number == DRM_IOCTL_XE_DEVICE_QUERY)
		answer_xe(node, request);
	else if (!strcmp(node.driver, "i915") && number == DRM_IOCTL_I915_QUERY)
		answer_i915(node, request);
	else
		abort(); /* to another driver, the number means something else */
	return 0;
}

#endif
