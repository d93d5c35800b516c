// SPDX-License-Identifier: MIT
#include "report.h"

static const char *const verdict_names[] = {
	[PP_PASS] = "pass",
	[PP_FAIL] = "fail",
	[PP_SKIP] = "skip",
};

void pp_report_put_finding(json_object *item, const struct pp_finding *finding)
{
	json_object *details, *place;

	pp_put_text(item, "verdict", verdict_names[finding->verdict]);
	pp_put_text(item, "kind", pp_kinds[finding->kind].name);
	pp_put_text(item, "reason", *finding->reason ? finding->reason : "every byte is right");
	if (finding->verdict == PP_PASS)
		return;

	pp_put_text(item, "remedy", finding->remedy ?: pp_kinds[finding->kind].remedy);
	details = pp_put_array(item, "details");
	for (unsigned int i = 0; i < finding->detail_count; i++)
		pp_push_text(details, "%s", finding->details[i]);
	if (!finding->offset.known && !finding->bad_bytes.known)
		return;

	place = pp_put_object(item, "place");
	pp_put_number(place, "offset", finding->offset);
	pp_put_number(place, "segment", finding->segment);
	pp_put_number(place, "displacement", finding->displacement);
	pp_put_number(place, "bad_bytes", finding->bad_bytes);
}

void pp_totals_add(struct pp_totals *totals, json_object *result)
{
	if (pp_text_is(result, "verdict", "pass"))
		totals->passed++;
	else if (pp_text_is(result, "verdict", "skip"))
		totals->skipped++;
	else
		totals->failed++;
}

struct pp_totals pp_totals_of(json_object *results)
{
	struct pp_totals totals = {};

	for (size_t i = 0; i < pp_length(results); i++)
		pp_totals_add(&totals, pp_item(results, i));
	return totals;
}
