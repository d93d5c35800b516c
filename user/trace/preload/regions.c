// SPDX-License-Identifier: MIT
#include "exports.h"
#include "memory.h"
#include "regions.h"

struct key {
	struct pp_interval interval; /* it starts at the key's number */
	uint64_t handle;
};

static struct pp_registry regions = PP_REGISTRY(struct pp_region);
static struct pp_registry keys = PP_REGISTRY(struct key);

void regions_remove(const void *handle)
{
	struct pp_region region;
	struct key key;

	if (!pp_registry_take(&regions, &(struct pp_interval){ (uintptr_t)handle, 1 }, &region))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(region.keys); i++)
		if (region.keys[i])
			pp_registry_take(&keys, &(struct pp_interval){ region.keys[i], 1 }, &key);
	if (region.inode)
		exports_count_registration(region.inode, -1);
	memory_note_change();
}

void regions_remove_all(unsigned int space)
{
	struct pp_interval rest = { regions_key(space, false, 0), UINT64_C(1) << 32 };
	struct key key;

	while (pp_registry_take(&keys, &rest, &key))
		regions_remove((void *)key.handle);
}

void regions_add(struct pp_region *region)
{
	struct key key, old;

	/* What has its handle or one of its keys was deregistered in a way that we did not see. */
	regions_remove((void *)region->interval.start);
	for (size_t i = 0; i < ARRAY_SIZE(region->keys); i++) {
		key = (struct key){ { region->keys[i], 1 }, region->interval.start };
		if (region->keys[i] && pp_registry_get(&keys, region->keys[i], &old))
			regions_remove((void *)old.handle);
		if (region->keys[i] && !pp_registry_add(&keys, &key.interval))
			region->keys[i] = 0;
	}
	if (pp_registry_add(&regions, &region->interval) && region->inode)
		exports_count_registration(region->inode, 1);
	memory_note_change();
}

bool regions_find(uint64_t number, struct pp_region *region)
{
	struct key key;

	return pp_registry_get(&keys, number, &key) &&
	       pp_registry_get(&regions, key.handle, region) &&
	       (region->keys[0] == number || region->keys[1] == number);
}

void regions_forget_all(void)
{
	pp_registry_abandon(&regions);
	pp_registry_abandon(&keys);
}
