// SPDX-License-Identifier: MIT
#include "report.h"

static const char *const verdict_names[] = {
	[PP_PASS] = "pass",
	[PP_FAIL] = "fail",
	[PP_SKIP] = "skip",
};

static void put_ranges(json_object *place, const struct pp_finding *finding)
{
	json_object *ranges = pp_put_array(place, "ranges");

	for (unsigned int i = 0; i < finding->patches.count; i++) {
		struct pp_patch patch = finding->patches.items[i];
		json_object *range = pp_push_object(ranges);

		pp_put_number(range, "offset", pp_known(finding->offset.value + patch.start));
		pp_put_number(range, "length", pp_known(patch.end - patch.start));
	}
	pp_put_flag(place, "more_ranges", finding->patches.more);
}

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
	if (finding->offset.known && finding->patches.count)
		put_ranges(place, finding);
}

enum pp_outcome pp_outcome_of(json_object *result)
{
	bool expected = *pp_get_text(result, "expected");

	if (pp_text_is(result, "verdict", "skip"))
		return PP_SKIPPED;
	if (pp_text_is(result, "verdict", "pass"))
		return expected ? PP_XPASSED : PP_PASSED;
	return expected ? PP_XFAILED : PP_FAILED;
}

void pp_totals_add(struct pp_totals *totals, json_object *result)
{
	enum pp_outcome outcome = pp_outcome_of(result);

	totals->passed += outcome == PP_PASSED || outcome == PP_XPASSED;
	totals->failed += outcome == PP_FAILED;
	totals->skipped += outcome == PP_SKIPPED;
	totals->xfailed += outcome == PP_XFAILED;
	totals->xpassed += outcome == PP_XPASSED;
}

struct pp_totals pp_totals_of(json_object *results)
{
	struct pp_totals totals = {};

	for (size_t i = 0; i < pp_length(results); i++)
		pp_totals_add(&totals, pp_item(results, i));
	return totals;
}
