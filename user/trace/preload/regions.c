// SPDX-License-Identifier: MIT
#include <string.h>

#include "exports.h"
#include "memory.h"
#include "regions.h"

#define SHORTCUT_BITS 16
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

struct key {
	struct pp_interval interval; /* it starts at the key's number */
	uint64_t handle;
};

static struct pp_registry regions = PP_REGISTRY(struct pp_region);
static struct pp_registry keys = PP_REGISTRY(struct key);

/* In front of the trees, which take too long for a work request. Under the lock of the regions. */
static const struct pp_region *shortcuts[1 << SHORTCUT_BITS];

static const struct pp_region **shortcut_of(uint64_t key)
{
	return &shortcuts[key * GOLDEN_RATIO >> (64 - SHORTCUT_BITS)];
}

static bool take(const void *handle, struct pp_region *copy)
{
	struct pp_region *region = pp_registry_lock(&regions, (uintptr_t)handle);
	bool found = region;

	if (found) {
		*copy = *region;
		for (size_t i = 0; i < ARRAY_SIZE(region->keys); i++)
			if (*shortcut_of(region->keys[i]) == region)
				*shortcut_of(region->keys[i]) = NULL;
		pp_registry_remove(&regions, &region->interval);
	}
	pp_registry_unlock(&regions);
	return found;
}

void regions_remove(const void *handle)
{
	struct pp_region region;
	struct key key;

	if (!take(handle, &region))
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

static bool has_key(const struct pp_region *region, uint64_t key)
{
	return region && (region->keys[0] == key || region->keys[1] == key);
}

bool regions_find(uint64_t number, struct pp_region *copy)
{
	const struct pp_region **shortcut = shortcut_of(number), *region;
	struct key key;

	pthread_mutex_lock(&regions.lock);
	region = *shortcut;
	if (!has_key(region, number) && pp_registry_get(&keys, number, &key))
		region = pp_registry_next(&regions, &(struct pp_interval){ key.handle, 1 });
	if (has_key(region, number)) {
		*shortcut = region;
		*copy = *region;
	} else {
		region = NULL;
	}
	pp_registry_unlock(&regions);
	return region;
}

void regions_forget_all(void)
{
	if (regions.root)
		memset(shortcuts, 0, sizeof(shortcuts));
	pp_registry_abandon(&regions);
	pp_registry_abandon(&keys);
}
