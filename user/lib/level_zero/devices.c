// SPDX-License-Identifier: MIT
/* List the GPUs under names that do not depend on the order in which the driver found them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pci.h"
#include "base/render_node.h"
#include "devices.h"
#include "judge/unopened.h"

#define MAX_DRIVERS 8
#define MAX_DEVICES 64
#define MAX_MEMORIES 8
#define MAX_TILES 8

struct device_list {
	struct pp_ze_device devices[MAX_DEVICES];
	size_t count;
};

uint64_t pp_ze_vram_size(ze_device_handle_t device)
{
	ze_device_memory_properties_t memories[MAX_MEMORIES] = {};
	uint32_t count = 0;
	uint64_t total = 0;

	if (pp_ze_try(zeDeviceGetMemoryProperties, device, &count, NULL))
		return 0;
	count = pp_min(count, MAX_MEMORIES);
	for (uint32_t i = 0; i < count; i++)
		memories[i].stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES;
	if (pp_ze_try(zeDeviceGetMemoryProperties, device, &count, memories))
		return 0;
	for (uint32_t i = 0; i < count; i++)
		total += memories[i].totalSize;
	return total;
}

/* Intel's UUID ends with the tile's number plus 1, which ZE_AFFINITY_MASK does not change. */
int pp_ze_tile_number(const ze_device_properties_t *properties)
{
	const uint8_t *uuid = properties->uuid.id;

	if (properties->vendorId == PP_VENDOR_INTEL && uuid[ZE_MAX_DEVICE_UUID_SIZE - 1])
		return uuid[ZE_MAX_DEVICE_UUID_SIZE - 1] - 1;
	return properties->flags & ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE ?
		       (int)properties->subdeviceId :
		       -1;
}

static void add_device(struct device_list *list, ze_driver_handle_t driver,
		       ze_device_handle_t handle)
{
	ze_device_properties_t properties = { .stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES };
	struct pp_ze_device device = { .driver = driver, .handle = handle };
	struct pp_gpu_info *info = &device.info;
	size_t at;

	if (list->count == MAX_DEVICES || pp_ze_try(zeDeviceGetProperties, handle, &properties) ||
	    properties.type != ZE_DEVICE_TYPE_GPU)
		return;

	device.max_allocation = properties.maxMemAllocSize;
	device.tile = pp_ze_tile_number(&properties);
	pp_ze_try(zeDeviceGetSubDevices, handle, &device.tiles, NULL);
	snprintf(info->model, sizeof(info->model), "%s", properties.name);
	info->device_id = properties.deviceId;
	info->integrated = properties.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED;
	info->address = pp_ze_pci_address(handle);
	info->kernel_driver = pp_pci_driver(info->address.text);
	info->runtime_version = pp_ze_driver_version(driver);
	info->loader_version = pp_ze_loader_version();
	info->vram_size = info->integrated ? 0 : pp_ze_vram_size(handle);
	info->bar_size = pp_pci_memory_bar("", info->address.text).size;

	/* Sort by PCI address. The tiles of a card share one, and keep their order. */
	for (at = list->count++;
	     at && pp_pci_compare(list->devices[at - 1].info.address.text, info->address.text) > 0;
	     at--)
		list->devices[at] = list->devices[at - 1];
	list->devices[at] = device;
}

static void add_with_tiles(struct device_list *list, ze_driver_handle_t driver,
			   ze_device_handle_t handle)
{
	ze_device_handle_t tiles[MAX_TILES];
	uint32_t count = 0;

	add_device(list, driver, handle);
	if (pp_ze_try(zeDeviceGetSubDevices, handle, &count, NULL) || count < 2)
		return;
	count = pp_min(count, MAX_TILES);
	if (pp_ze_try(zeDeviceGetSubDevices, handle, &count, tiles))
		return;
	for (uint32_t i = 0; i < count; i++)
		add_device(list, driver, tiles[i]);
}

static bool same_card(const struct device_list *list, size_t a, size_t b)
{
	return a < list->count && b < list->count &&
	       !strcmp(list->devices[a].info.address.text, list->devices[b].info.address.text);
}

/* A mask hides cards from Level Zero but not from sysfs, and must not renumber the rest. */
static int cards_below(const struct pp_gpu_info *gpu)
{
	struct pp_render_node node;
	int count = 0;

	if (!getenv("ZE_AFFINITY_MASK"))
		return 0;
	for (size_t i = 0; pp_render_node_at(i, &node); i++) {
		struct pp_text driver = pp_pci_driver(node.address.text);

		count += *driver.text && pp_pci_compare(node.address.text, gpu->address.text) < 0 &&
			 (!strcmp(driver.text, gpu->kernel_driver.text) ||
			  !strcmp(driver.text, "xe") || !strcmp(driver.text, "i915"));
	}
	return count;
}

static void name_devices(struct device_list *list)
{
	int card = -1, next_tile = 0;

	for (size_t i = 0; i < list->count; i++) {
		struct pp_ze_device *device = &list->devices[i];
		struct pp_text *name = &device->info.name;
		bool first = !same_card(list, i, i - 1);

		if (first) {
			card = (int)pp_max(card + 1, cards_below(&device->info));
			next_tile = 0;
		}
		snprintf(name->text, sizeof(name->text), "gpu%d", card);
		if (device->tiles > 1 || (device->tile < 0 && first && !same_card(list, i, i + 1)))
			continue;
		if (device->tile < next_tile)
			device->tile = next_tile;
		next_tile = device->tile + 1;
		pp_append(name->text, sizeof(name->text), ".%d", device->tile);
	}
}

/* The kernel's GPUs beside Level Zero's. The caller frees @gpus. */
struct survey {
	struct pp_gpu_facts *gpus;
	int count;
	struct pp_gpu_stack stack;
};

static int take_survey(const struct device_list *list, struct survey *survey)
{
	survey->count = pp_gpu_facts_list("", &survey->gpus);
	if (survey->count < 0)
		return pp_fail(-ENODEV, "cannot look for GPUs: %s", peerprobe_error());
	for (int i = 0; i < survey->count; i++)
		for (size_t j = 0; j < list->count; j++)
			survey->gpus[i].listed |= !strcmp(survey->gpus[i].info.address.text,
							  list->devices[j].info.address.text);
	pp_ze_read_stack(&survey->stack,
			 list->count ? list->devices[0].info.runtime_version.text : NULL);
	return 0;
}

static int need_all_opened(const struct device_list *list)
{
	struct survey survey;
	int err = take_survey(list, &survey);

	if (err)
		return err;
	err = pp_need_all_opened(survey.gpus, survey.count, &survey.stack);
	free(survey.gpus);
	return err;
}

/* Fails if the kernel has a GPU at @address, or anywhere if that is NULL, which is not listed. */
static int explain_unlisted(const struct device_list *list, const char *address)
{
	struct survey survey;
	int err = take_survey(list, &survey);

	if (err)
		return err;
	for (int i = 0; !err && i < survey.count; i++)
		if (!address || !strcmp(address, survey.gpus[i].info.address.text))
			err = pp_explain_unopened(&survey.gpus[i], &survey.stack);
	free(survey.gpus);
	return err;
}

static int explain_no_gpu(const struct device_list *list)
{
	int err = need_all_opened(list) ?: explain_unlisted(list, NULL);

	err = err ?: pp_ze_load();
	return err   ?:
		       pp_fail(-ENODEV, "there is no GPU that Intel's runtime could open; %s",
			       "load xe or i915, or try the simulated one in peerprobe-lab");
}

static void collect_devices(struct device_list *list)
{
	ze_driver_handle_t drivers[MAX_DRIVERS];
	ze_device_handle_t handles[MAX_DEVICES];
	int driver_count = pp_ze_init(drivers, MAX_DRIVERS);

	for (int i = 0; i < driver_count; i++) {
		uint32_t count = 0;

		if (pp_ze_try(zeDeviceGet, drivers[i], &count, NULL))
			continue;
		count = pp_min(count, MAX_DEVICES);
		if (pp_ze_try(zeDeviceGet, drivers[i], &count, handles))
			continue;
		for (uint32_t j = 0; j < count; j++)
			add_with_tiles(list, drivers[i], handles[j]);
	}
	name_devices(list);
}

static int list_devices(struct device_list *list)
{
	collect_devices(list);
	return list->count ? 0 : explain_no_gpu(list);
}

static bool matches(const struct pp_gpu_info *info, const char *name)
{
	size_t card_length = strcspn(info->name.text, ".");
	struct pp_text address;

	if (!name)
		return !info->integrated;
	if (pp_is_pci_address(name, &address))
		return !strcmp(address.text, info->address.text);
	return !strcasecmp(name, info->name.text) ||
	       (strlen(name) == card_length && !strncasecmp(name, info->name.text, card_length));
}

static int pick(const struct device_list *list, const char *name, struct pp_ze_device *device)
{
	struct pp_text address;
	char valid[384] = "";

	for (size_t i = 0; i < list->count; i++) {
		const struct pp_gpu_info *info = &list->devices[i].info;

		if (matches(info, name)) {
			*device = list->devices[i];
			device->info.chosen_because = name ? "it was named" :
							     "the first discrete GPU";
			return 0;
		}
		pp_append(valid, sizeof(valid), "%s%s (%s)", i ? ", " : "", info->name.text,
			  info->address.text);
	}
	if (name && pp_is_pci_address(name, &address) && explain_unlisted(list, address.text))
		return -ENOENT;
	if (name)
		return pp_fail(-ENOENT, "unknown GPU '%s'; choose from: %s", name, valid);
	/* An integrated GPU must not stand in for a card that failed to open. */
	if (need_all_opened(list))
		return -ENODEV;
	*device = list->devices[0];
	device->info.chosen_because = "the first GPU; none is discrete";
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

int pp_gpus_all_opened(void)
{
	struct device_list *list = calloc(1, sizeof(*list));
	int err;

	if (!list)
		return pp_fail(-ENODEV, "cannot look for GPUs: out of memory");
	collect_devices(list);
	err = need_all_opened(list);
	free(list);
	return err;
}

int peerprobe_gpu_list(size_t index, char name[PEERPROBE_NAME_SIZE])
{
	struct device_list *list = calloc(1, sizeof(*list));
	int err;

	if (!list)
		return pp_no_memory();
	err = list_devices(list);
	if (!err && index >= list->count)
		err = pp_fail(-ENOENT, "there are only %zu GPUs and tiles", list->count);
	if (!err)
		snprintf(name, PEERPROBE_NAME_SIZE, "%s", list->devices[index].info.name.text);
	free(list);
	return err;
}
