// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/vfio.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/pci.h"
#include "base/sysfs.h"
#include "vfio.h"

/* From Linux 6.19, which is newer than the oldest headers that we build with. */
#define FEATURE_DMA_BUF 11

struct export_request {
	uint32_t size;
	uint32_t feature;
	uint32_t region;
	uint32_t open_flags;
	uint32_t flags;
	uint32_t range_count;
	struct {
		uint64_t offset;
		uint64_t length;
	} ranges[PP_VFIO_MAX_RANGES];
};

static int refused(const char *what, const char *remedy)
{
	return pp_fail(-EOPNOTSUPP, "%s: %s; %s", what, strerror(errno), remedy);
}

static int open_group(struct pp_vfio *vfio)
{
	struct vfio_group_status status = { .argsz = sizeof(status) };
	char number[16], path[32];

	pp_read_link_name(number, sizeof(number), PP_PCI_DEVICES "/%s/iommu_group",
			  vfio->address.text);
	snprintf(path, sizeof(path), "/dev/vfio/%s", number);
	vfio->group = open(path, O_RDWR | O_CLOEXEC);
	if (vfio->group < 0 && errno == EBUSY)
		return refused(path, "stop the program that uses the device");
	if (vfio->group < 0)
		return refused(path, "it needs root, an IOMMU and CONFIG_VFIO_GROUP");
	if (ioctl(vfio->group, VFIO_GROUP_GET_STATUS, &status) ||
	    !(status.flags & VFIO_GROUP_FLAGS_VIABLE))
		return pp_fail(-EOPNOTSUPP, "other drivers have devices in IOMMU group %s; %s",
			       number, "choose a device that has a group of its own");
	return 0;
}

/* VFIO gives out no device before its group has an IOMMU, although we map nothing there. */
static int open_device(struct pp_vfio *vfio)
{
	vfio->container = open("/dev/vfio/vfio", O_RDWR | O_CLOEXEC);
	if (vfio->container < 0 || ioctl(vfio->group, VFIO_GROUP_SET_CONTAINER, &vfio->container))
		return refused("/dev/vfio/vfio", "it needs CONFIG_VFIO_CONTAINER");
	if (ioctl(vfio->container, VFIO_SET_IOMMU, VFIO_TYPE1v2_IOMMU)) {
		if (errno != EPERM)
			return refused("VFIO_SET_IOMMU", "run 'modprobe vfio_iommu_type1'");
		return refused(
			"VFIO_SET_IOMMU",
			"turn on interrupt remapping, or load vfio_iommu_type1 with allow_unsafe_interrupts=1");
	}
	vfio->device = ioctl(vfio->group, VFIO_GROUP_GET_DEVICE_FD, vfio->address.text);
	return vfio->device < 0 ? refused("VFIO_GROUP_GET_DEVICE_FD", "see the kernel log") : 0;
}

static int find_bar(struct pp_vfio *vfio)
{
	struct vfio_region_info region = { .argsz = sizeof(region) };

	vfio->bar = pp_pci_memory_bar("", vfio->address.text).index;
	region.index = vfio->bar;
	if (ioctl(vfio->device, VFIO_DEVICE_GET_REGION_INFO, &region))
		return refused("VFIO_DEVICE_GET_REGION_INFO", "see the kernel log");
	vfio->bar_offset = region.offset;
	vfio->bar_size = region.size;
	return 0;
}

int pp_vfio_open(struct pp_vfio *vfio, const char *address)
{
	*vfio = (struct pp_vfio){ .container = -1, .group = -1, .device = -1 };
	snprintf(vfio->address.text, sizeof(vfio->address.text), "%s", address);
	return open_group(vfio) ?: open_device(vfio) ?: find_bar(vfio);
}

void pp_vfio_close(struct pp_vfio *vfio)
{
	const int fds[] = { vfio->device, vfio->group, vfio->container };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
}

/* The CPU gets the ranges side by side, in the dma-buf's order. */
static int map_ranges(struct pp_export *exported, const struct pp_vfio *vfio,
		      const struct export_request *request)
{
	int err =
		pp_export_map(exported, vfio->device,
			      vfio->bar_offset + request->ranges[request->range_count - 1].offset);

	for (uint32_t i = 0; !err && i < request->range_count; i++) {
		uint64_t length = request->ranges[i].length;

		if (mmap(exported->bytes + i * length, length, PROT_READ | PROT_WRITE,
			 MAP_SHARED | MAP_FIXED, vfio->device,
			 (off_t)(vfio->bar_offset + request->ranges[i].offset)) == MAP_FAILED) {
			err = pp_export_refused("a CPU mapping of the BAR");
			pp_export_destroy(exported);
		}
	}
	return err;
}

int pp_export_vfio(struct pp_export *exported, const struct pp_vfio *vfio, uint64_t start)
{
	struct export_request request = {
		.size = sizeof(request),
		.feature = VFIO_DEVICE_FEATURE_GET | FEATURE_DMA_BUF,
		.region = vfio->bar,
		.open_flags = O_RDWR | O_CLOEXEC,
		.range_count = exported->variant,
	};
	uint64_t count = request.range_count, length;

	exported->length = pp_round_up(exported->size, count * sysconf(_SC_PAGESIZE));
	exported->gpu = vfio->address;
	if (start + exported->length > vfio->bar_size)
		return pp_fail(-ENOMEM, "BAR %u of %s has only %s", vfio->bar, vfio->address.text,
			       pp_size_text(vfio->bar_size).text);
	length = exported->length / count;
	for (uint64_t i = 0; i < count; i++) {
		request.ranges[i].offset = start + (count - 1 - i) * length;
		request.ranges[i].length = length;
	}

	exported->dmabuf = ioctl(vfio->device, VFIO_DEVICE_FEATURE, &request);
	if (exported->dmabuf >= 0)
		return map_ranges(exported, vfio, &request);
	if (errno == ENOTTY || errno == EOPNOTSUPP)
		return pp_fail(-EOPNOTSUPP, "this kernel's VFIO exports no dma-bufs; %s",
			       "that needs Linux 6.19 with CONFIG_VFIO_PCI_DMABUF");
	return pp_export_refused("a dma-buf of the BAR");
}
