// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "cli/machine.h"
#include "report.h"
#include "report/cases.h"
#include "report/schema.h"
#include "rules.h"

/*
 * Not pointers, segments, NUMA nodes or reasons: those differ between any two runs.
 * The last two follow from the verdict, and so are news only if that has stayed.
 */
static const char *const compared_keys[] = { "verdict",	    "kind",	    "placement",
					     "engine",	    "true_offset",  "claimed_offset",
					     "dmabuf_size", "ratio",	    "count",
					     "answer",	    "peer_to_peer", "offset_evidence",
					     NULL };

static void add_difference(json_object *list, const char *key, json_object *before,
			   json_object *after)
{
	json_object *item = json_object_equal(before, after) ? NULL : pp_push_object(list);

	pp_put_text(item, "key", key);
	pp_put_shared(item, "before", before);
	pp_put_shared(item, "after", after);
}

static void compare_case(json_object *diff, json_object *before, json_object *after, bool common)
{
	const struct pp_diff_rule *rule = pp_diff_rule_for(before, after, common);
	size_t keys = ARRAY_SIZE(compared_keys) - 1;
	json_object *item, *fields;

	if (pp_same_values(before, after, compared_keys))
		return;
	item = pp_push_object(pp_get(diff, "changes"));
	pp_put_shared(item, "name", pp_get(before ?: after, "name"));
	pp_put_text(item, "change", rule->change);
	pp_put_text(item, "verdict", rule->regression ? "fail" : "pass");
	pp_put_text(item, "reason", rule->reason);
	if (after && !pp_text_is(after, "verdict", "pass"))
		pp_push_text(pp_put_array(item, "details"), "%s", pp_get_text(after, "reason"));

	/* Of a case that one run lacks, the verdict and kind say enough. */
	if (!before || !after)
		keys = 2;
	else if (!pp_same_value(before, after, "verdict"))
		keys -= 2;
	fields = pp_put_array(item, "fields");
	for (size_t i = 0; i < keys; i++)
		add_difference(fields, compared_keys[i], pp_get(before, compared_keys[i]),
			       pp_get(after, compared_keys[i]));
}

static json_object *cases_by_name(struct pp_saved_run run, struct pp_saved_run other)
{
	json_object *cases = pp_report_cases(&run.command->report, run.report);
	json_object *named = pp_new_object();

	for (size_t i = 0; i < pp_length(cases); i++)
		if (!pp_get_flag(pp_item(cases, i), "repeat"))
			pp_put_shared(named, pp_get_text(pp_item(cases, i), "name"),
				      pp_item(cases, i));
	pp_diff_add_extras(named, run.report, other.report);
	json_object_put(cases);
	return named;
}

static void compare_cases(json_object *diff, struct pp_saved_run first, struct pp_saved_run second,
			  bool common)
{
	json_object *before = cases_by_name(first, second), *after = cases_by_name(second, first);
	size_t compared = 0, tried = 0;

	pp_diff_add_successors(before, after);
	pp_for_each_key(entry, after) {
		json_object *earlier = pp_get(before, pp_key(entry)), *later = pp_value(entry);

		if (earlier && !pp_get_flag(later, "extra")) {
			compared++;
			tried += !pp_text_is(later, "verdict", "skip");
		}
		if (earlier || !common || pp_text_is(later, "verdict", "fail"))
			compare_case(diff, earlier, later, common);
	}
	pp_for_each_key(entry, before)
		if (!common && !pp_get(after, pp_key(entry)))
			compare_case(diff, pp_value(entry), NULL, common);
	pp_put_number(pp_get(diff, "summary"), "compared", pp_known(compared));
	pp_put_number(pp_get(diff, "summary"), "tried", pp_known(tried));
	json_object_put(before);
	json_object_put(after);
}

/* Each plain value under its path, as in "devices.gpu0.driver". */
static void flatten(json_object *flat, const char *path, json_object *value)
{
	const char *dot = *path ? "." : "";
	char inner[256];

	for (size_t i = 0; i < pp_length(value); i++) {
		json_object *item = pp_item(value, i);

		if (pp_get(item, "name"))
			snprintf(inner, sizeof(inner), "%s.%s", path, pp_get_text(item, "name"));
		else
			snprintf(inner, sizeof(inner), "%s.%zu", path, i);
		flatten(flat, inner, item);
	}
	pp_for_each_key(entry, value) {
		snprintf(inner, sizeof(inner), "%s%s%s", path, dot, pp_key(entry));
		if (strcmp(pp_key(entry), "name") != 0 &&
		    strcmp(pp_key(entry), "chosen_because") != 0)
			flatten(flat, inner, pp_value(entry));
	}
	if (!json_object_is_type(value, json_type_array) &&
	    !json_object_is_type(value, json_type_object))
		pp_put_shared(flat, path, value);
}

static json_object *environment_of(json_object *report)
{
	json_object *flat = pp_new_object();

	pp_put_shared(flat, "peerprobe", pp_get(report, "version"));
	flatten(flat, "", pp_get(report, "machine"));
	return flat;
}

static void compare_environments(json_object *list, json_object *first, json_object *second)
{
	json_object *before = environment_of(first), *after = environment_of(second);

	pp_for_each_key(entry, before)
		add_difference(list, pp_key(entry), pp_value(entry), pp_get(after, pp_key(entry)));
	pp_for_each_key(entry, after)
		if (!json_object_object_get_ex(before, pp_key(entry), NULL))
			add_difference(list, pp_key(entry), NULL, pp_value(entry));
	json_object_put(before);
	json_object_put(after);
}

static void describe_run(json_object *item, struct pp_saved_run run)
{
	static const char *const keys[] = { "command", "date", "complete" };

	pp_put_text(item, "file", run.file);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		pp_put_shared(item, keys[i], pp_get(run.report, keys[i]));
}

/* What it did not reach might have failed. */
static void add_incompleteness(json_object *diff)
{
	json_object *item = pp_push_object(pp_get(diff, "changes"));

	pp_put_text(item, "name", "complete");
	pp_put_text(item, "change", "incomplete");
	pp_put_text(item, "verdict", "fail");
	pp_put_text(item, "reason", "the second run stopped before its end");
	pp_put_array(item, "fields");
}

static bool is_complete(json_object *diff, const char *run)
{
	return pp_get_flag(pp_get(diff, run), "complete");
}

/* Why it would mean little if nothing had regressed, or NULL. */
static const char *why_no_pass(json_object *diff)
{
	json_object *summary = pp_get(diff, "summary");

	if (!pp_get_number(summary, "compared"))
		return "the runs have no case in common";
	/* Release 0.1.0 did not count these. */
	if (pp_get(summary, "tried") && !pp_get_number(summary, "tried"))
		return "the second run skipped every case that both have";
	return is_complete(diff, "before") ? NULL : "the first run is incomplete";
}

json_object *pp_compare(struct pp_saved_run before, struct pp_saved_run after, bool common)
{
	json_object *diff = pp_report_create("diff"), *summary, *changes;

	/* Where the comparison is made is of no interest. */
	pp_put_shared(diff, "machine", pp_get(after.report, "machine"));
	describe_run(pp_put_object(diff, "before"), before);
	describe_run(pp_put_object(diff, "after"), after);
	summary = pp_put_object(diff, "summary");
	compare_environments(pp_put_array(diff, "environment"), before.report, after.report);

	changes = pp_put_array(diff, "changes");
	if (!pp_get_flag(after.report, "complete"))
		add_incompleteness(diff);
	compare_cases(diff, before, after, common);
	if (why_no_pass(diff))
		pp_push_text(pp_get(diff, "notes"), "%s, so this is no pass", why_no_pass(diff));

	pp_put_number(summary, "regressions", pp_known(pp_totals_of(changes).failed));
	pp_put_number(summary, "other_changes", pp_known(pp_totals_of(changes).passed));
	return diff;
}

static const struct pp_schema run_keys[] = { { "complete", json_type_boolean }, {} };

static const struct pp_schema summary_keys[] = {
	{ "compared", json_type_int },
	{ "tried", json_type_int },
	{},
};

const struct pp_schema pp_diff_schema[] = {
	{ "before", json_type_object, .keys = run_keys },
	{ "after", json_type_object, .keys = run_keys },
	{ "summary", json_type_object, .keys = summary_keys },
	{ "changes", json_type_array, true, .keys = pp_result_schema },
	{},
};

int pp_diff_status(json_object *report, int by_cases)
{
	if (!is_complete(report, "after"))
		return PP_EXIT_FAIL;
	if (!pp_get_number(pp_get(report, "summary"), "compared"))
		return PP_EXIT_SKIP;
	return by_cases == PP_EXIT_PASS && why_no_pass(report) ? PP_EXIT_SKIP : by_cases;
}

void pp_diff_cases(json_object *cases, json_object *report)
{
	int64_t compared = pp_get_number(pp_get(report, "summary"), "compared");
	const char *why = why_no_pass(report);

	if (why)
		pp_add_case(cases, "compared", "skip", "%s", why);
	else
		pp_add_case(cases, "compared", "pass", "cases in both runs: %" PRId64, compared);
	pp_push_all(cases, pp_get(report, "changes"));
}
