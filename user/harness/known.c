// SPDX-License-Identifier: MIT
#include <string.h>

#include "known.h"
#include "level_zero/quirks.h"

static const struct pp_known_fault mmap_starts_at_0 = {
	.text = "DRM's shmem helper maps a buffer from its start, whatever offset mmap is given",
	.remedy = "map such a dma-buf from offset 0",
};

static bool shows_the_start(const struct pp_result *result)
{
	const struct pp_finding *finding = &result->finding;

	return !strcmp(result->memory, "drm") && finding->kind == PP_MMAP_DIFFERS &&
	       finding->displacement.known &&
	       (uint64_t)(finding->offset.value + finding->displacement.value) < PP_PAGE;
}

void pp_mark_known_fault(struct pp_result *result, const char *runtime_version)
{
	struct pp_finding *finding = &result->finding;
	const struct pp_known_fault *fault;

	if (finding->verdict != PP_FAIL)
		return;
	fault = pp_ze_known_fault(runtime_version, result->memory, result->style, finding->kind);
	if (shows_the_start(result))
		fault = &mmap_starts_at_0;
	if (!fault)
		return;
	result->known_fault = fault->text;
	finding->remedy = fault->remedy;
	pp_add_detail(finding, "known fault: %s", fault->text);
}
