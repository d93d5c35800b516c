// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <i915_drm.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include "gpu_facts.h"
#include "pci.h"
#include "sysfs.h"
#include "xe_abi.h"

#define MAX_REGIONS 16
#define INTEGRATED_SLOT "0000:00:02."

static void add_tile(struct pp_gpu_facts *gpu, uint64_t vram_size)
{
	gpu->tiles++;
	gpu->info.vram_size += vram_size;
}

static bool read_xe_regions(int node, struct pp_gpu_facts *gpu)
{
	struct xe_regions regions = {};

	if (!xe_query_regions(node, &regions))
		return false;
	for (uint32_t i = 0; i < regions.count; i++)
		if (regions.items[i].class == XE_CLASS_VRAM)
			add_tile(gpu, regions.items[i].size);
	return true;
}

static bool read_i915_regions(int node, struct pp_gpu_facts *gpu)
{
	union {
		uint8_t room[sizeof(struct drm_i915_query_memory_regions) +
			     MAX_REGIONS * sizeof(struct drm_i915_memory_region_info)];
		struct drm_i915_query_memory_regions list;
	} reply = {};
	struct drm_i915_query_item item = {
		.query_id = DRM_I915_QUERY_MEMORY_REGIONS,
		.length = sizeof(reply),
		.data_ptr = (uintptr_t)&reply,
	};
	struct drm_i915_query query = { .num_items = 1, .items_ptr = (uintptr_t)&item };

	if (pp_drm_call(node, DRM_IOCTL_I915_QUERY, &query) || item.length <= 0)
		return false;
	for (uint32_t i = 0; i < pp_min(reply.list.num_regions, MAX_REGIONS); i++)
		if (reply.list.regions[i].region.memory_class == I915_MEMORY_CLASS_DEVICE)
			add_tile(gpu, reply.list.regions[i].probed_size);
	return true;
}

/* It is 'video' in some distributions, and has no name in most containers. */
static void read_group(const char *path, struct pp_text *name)
{
	struct group entry, *group = NULL;
	struct stat status;
	char room[4096];

	if (stat(path, &status) || !status.st_gid || !(status.st_mode & 0020))
		return;
	getgrgid_r(status.st_gid, &entry, room, sizeof(room), &group);
	if (group)
		snprintf(name->text, sizeof(name->text), "%s", group->gr_name);
	else
		snprintf(name->text, sizeof(name->text), "%u", status.st_gid);
}

static void read_drm(const char *root, struct pp_gpu_facts *gpu)
{
	struct pp_text *name = &gpu->interface;
	char path[PATH_MAX];
	int node;

	snprintf(path, sizeof(path), "%s%s", root, gpu->render_node.text);
	node = open(path, O_RDWR | O_CLOEXEC);
	if (node < 0) {
		gpu->open_error = -errno;
		read_group(path, &gpu->group);
		return;
	}
	*name = pp_drm_driver(node);
	if ((!strcmp(name->text, "xe") && read_xe_regions(node, gpu)) ||
	    (!strcmp(name->text, "i915") && read_i915_regions(node, gpu)))
		gpu->info.integrated = !gpu->tiles;
	close(node);
}

/* The name of the first of a function's files that match, or "". */
static struct pp_text find_file(const char *root, const char *address, const char *file)
{
	struct pp_text name = {};
	char pattern[PATH_MAX];
	glob_t found = {};

	snprintf(pattern, sizeof(pattern), "%s" PP_PCI_DEVICES "/%s/%s", root, address, file);
	if (!glob(pattern, 0, NULL, &found))
		snprintf(name.text, sizeof(name.text), "%s", basename(found.gl_pathv[0]));
	globfree(&found);
	return name;
}

/* Intel's runtime tells its own i915 by the same file. */
static enum pp_i915_origin read_i915_origin(const char *root, const char *address)
{
	char taint[16];

	if (find_file(root, address, "drm/card*/prelim_uapi_version").text[0])
		return PP_I915_INTEL;
	pp_read_line(taint, sizeof(taint), "%s/sys/module/i915/taint", root);
	return strchr(taint, 'O') ? PP_I915_OTHER : PP_I915_UPSTREAM;
}

bool pp_gpu_facts_read(const char *root, const char *address, struct pp_gpu_facts *gpu)
{
	struct pp_text node = find_file(root, address, "drm/renderD*");
	struct pp_pci_ids ids = pp_pci_ids(root, address);
	struct pp_gpu_info *info = &gpu->info;

	*gpu = (struct pp_gpu_facts){};
	snprintf(info->address.text, sizeof(info->address.text), "%s", address);
	snprintf(info->model, sizeof(info->model), "device %04x:%04x", ids.vendor, ids.device);
	info->name = info->address;
	info->device_id = ids.device;
	info->kernel_driver = pp_pci_driver_under(root, address);
	info->bar_size = pp_pci_memory_bar(root, address).size;
	info->integrated = strstr(address, INTEGRATED_SLOT) == address;
	gpu->bar_above_4g = pp_pci_is_above_4g(root, address);
	gpu->interface = info->kernel_driver;

	if (*node.text) {
		snprintf(gpu->render_node.text, sizeof(gpu->render_node.text), "/dev/dri/%s",
			 node.text);
		read_drm(root, gpu);
	} else if (find_file(root, address, "physfn").text[0]) {
		return false; /* a virtual function that is meant for a guest */
	}
	if (!strcmp(gpu->interface.text, "i915"))
		gpu->i915 = read_i915_origin(root, address);
	return !strcmp(gpu->interface.text, "xe") || !strcmp(gpu->interface.text, "i915") ||
	       (ids.class >> 8 == PP_BASE_CLASS_DISPLAY && ids.vendor == PP_VENDOR_INTEL);
}

static int compare(const void *left, const void *right)
{
	const struct pp_gpu_facts *a = left, *b = right;

	return pp_pci_compare(a->info.address.text, b->info.address.text);
}

int pp_gpu_facts_list(const char *root, struct pp_gpu_facts **gpus)
{
	char pattern[PATH_MAX];
	glob_t found = {};
	int count = 0, result;

	snprintf(pattern, sizeof(pattern), "%s" PP_PCI_DEVICES "/*", root);
	result = glob(pattern, GLOB_ERR, NULL, &found);
	if (result == GLOB_ABORTED && (errno == EMFILE || errno == ENFILE))
		return pp_no_fds();
	*gpus = result == GLOB_NOSPACE ? NULL : calloc(found.gl_pathc + 1, sizeof(**gpus));
	for (size_t i = 0; *gpus && i < found.gl_pathc; i++)
		count += pp_gpu_facts_read(root, basename(found.gl_pathv[i]), *gpus + count);
	globfree(&found);
	if (!*gpus)
		return pp_no_memory();
	qsort(*gpus, count, sizeof(**gpus), compare);
	return count;
}
