// SPDX-License-Identifier: MIT
/* List the GPUs under names that do not depend on the order in which the driver found them. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "devices.h"
#include "pci.h"

#define MAX_DRIVERS 8
#define MAX_DEVICES 64
#define MAX_MEMORIES 8

struct device_list {
	struct pp_ze_device devices[MAX_DEVICES];
	size_t count;
};

static uint64_t vram_size(ze_device_handle_t device)
{
	ze_device_memory_properties_t memories[MAX_MEMORIES] = {};
	uint32_t count = 0;
	uint64_t total = 0;

	if (pp_ze.zeDeviceGetMemoryProperties(device, &count, NULL))
		return 0;
	count = pp_min(count, MAX_MEMORIES);
	for (uint32_t i = 0; i < count; i++)
		memories[i].stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES;
	if (pp_ze.zeDeviceGetMemoryProperties(device, &count, memories))
		return 0;
	for (uint32_t i = 0; i < count; i++)
		total += memories[i].totalSize;
	return total;
}

static void add_device(struct device_list *list, ze_driver_handle_t driver,
		       ze_device_handle_t handle)
{
	ze_device_properties_t properties = { .stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES };
	struct pp_ze_device device = { .driver = driver, .handle = handle };
	struct pp_gpu_info *info = &device.info;
	size_t at;

	if (list->count == MAX_DEVICES || pp_ze.zeDeviceGetProperties(handle, &properties) ||
	    properties.type != ZE_DEVICE_TYPE_GPU)
		return;

	device.max_allocation = properties.maxMemAllocSize;
	snprintf(info->model, sizeof(info->model), "%s", properties.name);
	info->integrated = properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
	info->address = pp_ze_pci_address(handle);
	info->kernel_driver = pp_pci_driver(info->address.text);
	info->runtime_version = pp_ze_driver_version(driver);
	info->loader_version = pp_ze_loader_version();
	info->vram_size = info->integrated ? 0 : vram_size(handle);
	info->bar_size = pp_pci_memory_bar_size(info->address.text);

	/* By address. Tiles share one, and keep their order. */
	for (at = list->count++;
	     at && pp_pci_compare(list->devices[at - 1].info.address.text, info->address.text) > 0;
	     at--)
		list->devices[at] = list->devices[at - 1];
	list->devices[at] = device;
}

static bool same_card(const struct device_list *list, size_t a, size_t b)
{
	return a < list->count && b < list->count &&
	       !strcmp(list->devices[a].info.address.text, list->devices[b].info.address.text);
}

static void name_devices(struct device_list *list)
{
	int card = -1, tile = 0;

	for (size_t i = 0; i < list->count; i++) {
		struct pp_text *name = &list->devices[i].info.name;

		tile = same_card(list, i, i - 1) ? tile + 1 : 0;
		card += !tile;
		snprintf(name->text, sizeof(name->text), "gpu%d", card);
		if (tile || same_card(list, i, i + 1))
			pp_append(name->text, sizeof(name->text), ".%d", tile);
	}
}

/* The loader gives one answer for a missing GPU, permission and driver, so look. */
static int explain_no_gpu(void)
{
	bool may_render = false;
	glob_t nodes;

	if (glob("/dev/dri/renderD*", 0, NULL, &nodes))
		return pp_fail(-ENODEV, "there is no GPU (no /dev/dri/renderD*); %s",
			       "load xe or i915, or try the simulated one in peerprobe-lab");
	for (size_t i = 0; i < nodes.gl_pathc; i++)
		may_render |= !access(nodes.gl_pathv[i], R_OK | W_OK);
	globfree(&nodes);

	if (!may_render)
		return pp_fail(-ENODEV, "no permission to use /dev/dri/renderD*; %s",
			       "join the group 'render', or use sudo");
	if (getenv("ZE_AFFINITY_MASK"))
		return pp_fail(-ENODEV,
			       "Level Zero finds no GPU under ZE_AFFINITY_MASK=%s; unset it",
			       getenv("ZE_AFFINITY_MASK"));
	return pp_fail(-ENODEV, "Level Zero has no driver for this machine's GPU; %s",
		       "for an Intel GPU, install libze-intel-gpu1");
}

static int list_devices(struct device_list *list)
{
	ze_driver_handle_t drivers[MAX_DRIVERS];
	ze_device_handle_t handles[MAX_DEVICES];
	int driver_count, err = pp_ze_load();

	if (err)
		return err;
	driver_count = pp_ze_init(drivers, MAX_DRIVERS);
	for (int i = 0; i < driver_count; i++) {
		uint32_t count = 0;

		if (pp_ze.zeDeviceGet(drivers[i], &count, NULL))
			continue;
		count = pp_min(count, MAX_DEVICES);
		if (pp_ze.zeDeviceGet(drivers[i], &count, handles))
			continue;
		for (uint32_t j = 0; j < count; j++)
			add_device(list, drivers[i], handles[j]);
	}
	name_devices(list);
	return list->count ? 0 : explain_no_gpu();
}

static bool matches(const struct pp_gpu_info *info, const char *name)
{
	size_t card_length = strcspn(info->name.text, ".");
	struct pp_text address;

	if (!name)
		return !info->integrated;
	if (!pp_parse_pci_address(name, &address))
		return !strcmp(address.text, info->address.text);
	return !strcasecmp(name, info->name.text) ||
	       (strlen(name) == card_length && !strncasecmp(name, info->name.text, card_length));
}

static int pick(const struct device_list *list, const char *name, struct pp_ze_device *device)
{
	char valid[384] = "";

	for (size_t i = 0; i < list->count; i++) {
		const struct pp_gpu_info *info = &list->devices[i].info;

		if (matches(info, name)) {
			*device = list->devices[i];
			return 0;
		}
		pp_append(valid, sizeof(valid), "%s%s (%s)", i ? ", " : "", info->name.text,
			  info->address.text);
	}
	if (name)
		return pp_fail(-ENOENT, "unknown GPU '%s'; choose from: %s", name, valid);
	*device = list->devices[0];
	return 0;
}

int pp_ze_find_device(const char *name, struct pp_ze_device *device)
{
	struct device_list *list = calloc(1, sizeof(*list));
	int err;

	if (!list)
		return pp_no_memory();
	err = list_devices(list) ?: pick(list, name, device);
	free(list);
	return err;
}
