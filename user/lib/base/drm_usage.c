// SPDX-License-Identifier: MIT
#include <string.h>

#include "drm_usage.h"
#include "parse.h"

#define RESIDENT "drm-resident-"

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* xe has vram0, vram1, gtt and system; i915 has local0 and system0. Both have stolen memory too. */
static uint64_t *counter_of(struct pp_drm_usage *usage, const char *region)
{
	if (starts_with(region, "vram") || starts_with(region, "local"))
		return &usage->vram;
	if (starts_with(region, "system") || starts_with(region, "gtt"))
		return &usage->system;
	return NULL;
}

struct pp_drm_usage pp_drm_usage_parse(FILE *fdinfo)
{
	struct pp_drm_usage usage = {};
	char line[128], region[32], amount[32];

	while (fgets(line, sizeof(line), fdinfo)) {
		uint64_t bytes;

		if (sscanf(line, RESIDENT "%31[^:]: %31[^\n]", region, amount) == 2 &&
		    counter_of(&usage, region) && !pp_parse_size(amount, &bytes))
			*counter_of(&usage, region) += bytes;
	}
	return usage;
}

struct pp_drm_usage pp_drm_usage_of(int node)
{
	struct pp_drm_usage usage = {};
	char path[64];
	FILE *fdinfo;

	snprintf(path, sizeof(path), "/proc/thread-self/fdinfo/%d", node);
	fdinfo = fopen(path, "re");
	if (fdinfo) {
		usage = pp_drm_usage_parse(fdinfo);
		fclose(fdinfo);
	}
	return usage;
}

/* An object lies in one region, whole. Any other difference is not this object's alone. */
enum pp_placement pp_drm_usage_placement(struct pp_drm_usage without, struct pp_drm_usage with,
					 uint64_t size)
{
	if (with.vram >= without.vram + size && with.system == without.system)
		return PP_PLACEMENT_VRAM;
	if (with.system >= without.system + size && with.vram == without.vram)
		return PP_PLACEMENT_SYSTEM;
	return PP_PLACEMENT_UNKNOWN;
}
