// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "creep.h"

#define LAST (PP_CREEP_SAMPLES - 1)

bool pp_trend_wants(uint64_t round)
{
	return round && round >> __builtin_ctzll(round) < 8;
}

void pp_trend_add(struct pp_usage_trend *trend, uint64_t round, struct pp_usage usage)
{
	for (int i = 0; i < LAST; i++) {
		trend->samples[i] = trend->samples[i + 1];
		trend->rounds[i] = trend->rounds[i + 1];
	}
	trend->samples[LAST] = usage;
	trend->rounds[LAST] = round;
}

/* A cache fills and then stops. What it holds may vary, but hardly rises six times in a row. */
static bool keeps_growing(const struct pp_usage_trend *trend, enum pp_resource resource)
{
	for (int i = 0; i < LAST; i++)
		if (trend->samples[i + 1].of[resource] <= trend->samples[i].of[resource])
			return false;
	return trend->rounds[0];
}

bool pp_judge_creep(const struct pp_usage_trend *trend, struct pp_finding *finding)
{
	static const struct {
		const char *name;
		uint64_t unit;
	} judged[] = {
		[PP_RESOURCE_FDS] = { "file descriptors", 1 },
		[PP_RESOURCE_MAPPINGS] = { "mappings", 1 },
		[PP_RESOURCE_VRAM] = { "KiB of VRAM", KIB },
	};

	for (size_t i = 0; i < ARRAY_SIZE(judged); i++)
		if (keeps_growing(trend, i))
			return pp_found_fault(finding, PP_RESOURCE_CREEP,
					      "the process held %" PRIu64 " %s after round %" PRIu64
					      ", and %" PRIu64 " after round %" PRIu64,
					      trend->samples->of[i] / judged[i].unit,
					      judged[i].name, trend->rounds[0],
					      trend->samples[LAST].of[i] / judged[i].unit,
					      trend->rounds[LAST]);
	*finding = (struct pp_finding){};
	snprintf(finding->reason, sizeof(finding->reason),
		 "file descriptors, mappings and VRAM did not grow steadily");
	return true;
}
