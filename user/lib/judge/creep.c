// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "creep.h"

/* What one a round comes to between rounds 2 and 8. */
#define LEAST_GROWTH 6

/* A cache fills and then stops. A leak grows at least as much in twice as many rounds. */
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

	for (size_t i = 0; i < ARRAY_SIZE(judged); i++) {
		uint64_t first = trend->at_quarter.of[i] / judged[i].unit;
		uint64_t second = trend->at_half.of[i] / judged[i].unit;
		uint64_t third = trend->now.of[i] / judged[i].unit;

		if (second > first && third >= second + (second - first) &&
		    third - first >= LEAST_GROWTH)
			return pp_found_fault(finding, PP_RESOURCE_CREEP,
					      "the process held %" PRIu64 ", %" PRIu64
					      " and %" PRIu64 " %s after rounds %" PRIu64
					      ", %" PRIu64 " and %" PRIu64,
					      first, second, third, judged[i].name,
					      trend->round / 4, trend->round / 2, trend->round);
	}
	*finding = (struct pp_finding){};
	snprintf(finding->reason, sizeof(finding->reason),
		 "file descriptors, mappings and VRAM did not keep growing");
	return true;
}
