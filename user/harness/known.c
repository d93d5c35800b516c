// SPDX-License-Identifier: MIT
#include "known.h"
#include "level_zero/quirks.h"

void pp_mark_known_fault(struct pp_result *result, const char *runtime_version)
{
	struct pp_finding *finding = &result->finding;
	const struct pp_known_fault *fault;

	if (finding->verdict != PP_FAIL)
		return;
	fault = pp_ze_known_fault(runtime_version, result->memory, result->style, finding->kind);
	if (!fault)
		return;
	result->known_fault = fault->text;
	finding->remedy = fault->remedy;
	pp_add_detail(finding, "known fault: %s", fault->text);
}
