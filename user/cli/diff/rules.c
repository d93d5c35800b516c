// SPDX-License-Identifier: MIT
#include "judge/kind.h"
#include "report.h"
#include "rules.h"

static bool has_other_kind(json_object *before, json_object *after)
{
	return !pp_same_value(before, after, "kind");
}

static bool is_expected(json_object *before, json_object *after)
{
	return pp_get(after, "expected") && !pp_text_is(after, "verdict", "pass");
}

static bool left_vram(json_object *before, json_object *after)
{
	return pp_text_is(before, "placement", "vram") &&
	       !pp_same_value(before, after, "placement");
}

static bool lost_peer_access(json_object *before, json_object *after)
{
	return pp_get_flag(before, "peer_to_peer") && !pp_get_flag(after, "peer_to_peer");
}

static bool left_the_cpu(json_object *before, json_object *after)
{
	return pp_text_is(before, "engine", "cpu") && pp_diff_is_by_device(after);
}

/* A skip of any other kind is trouble with the machine, whatever moves the data. */
static bool suits_only_the_cpu(json_object *before, json_object *after)
{
	return left_the_cpu(before, after) &&
	       (!pp_get(after, "kind") ||
		pp_text_is(after, "kind", pp_kinds[PP_SYSTEM_MEMORY_FALLBACK].name));
}

/* At the start of its dma-buf, an allocation cannot show that its offset was dropped. */
static bool left_pool(json_object *before, json_object *after)
{
	return pp_text_is(after, "style", "pooled") &&
	       pp_get_number(before, "true_offset") > pp_get_number(before, "offset") &&
	       pp_get_number(after, "true_offset") == pp_get_number(after, "offset");
}

/* A ratio near its target crosses it from one run to the next. */
static bool is_noise(json_object *before, json_object *after)
{
	json_object *was = pp_get(before, "spread"), *now = pp_get(after, "spread");

	return was && now && pp_get_real(now, "max") >= pp_get_real(was, "min") &&
	       pp_get_real(now, "min") <= pp_get_real(was, "max");
}

static bool is_slower(json_object *before, json_object *after)
{
	return pp_get_real(after, "ratio") < pp_get_real(before, "ratio");
}

static bool lost_yes(json_object *before, json_object *after)
{
	return pp_text_is(before, "answer", "yes") && !pp_same_value(before, after, "answer");
}

static bool fell(json_object *before, json_object *after, const char *key)
{
	return pp_get_number(after, key) < pp_get_number(before, key);
}

/* A shorter run explains neither a count of 0, nor that those outside the count became more. */
static bool lost_ground(json_object *before, json_object *after)
{
	return fell(before, after, "count") &&
	       (!pp_get_number(after, "count") || fell(after, before, "others"));
}

/* How often a program registers memory depends on its caches, and varies between runs. */
static bool shrank(json_object *before, json_object *after)
{
	return fell(before, after, "count") &&
	       (pp_get_flag(before, "steady") ||
		pp_get_number(after, "count") <= pp_get_number(before, "count") / 2);
}

/* The first that fits a changed case names the change. */
static const struct pp_diff_rule rules[] = {
	{ NULL, NULL, is_noise, false, "noise",
	  "differs, but the ranges that the two runs measured overlap" },
	{ NULL, NULL, is_expected, false, "expected",
	  "does not pass, for a failure that --expect lists" },
	{ "fail", "fail", has_other_kind, true, "other-fault", "fails in another way" },
	{ "fail", "fail", is_slower, true, "slower", "was below its target, and fell further" },
	{ "fail", "fail", NULL, false, "changed", "has the same verdict, and other values" },
	{ NULL, "fail", NULL, true, "new-failure", "fails now, and did not before" },
	{ "pass", "skip", suits_only_the_cpu, false, "not-by-device",
	  "passed by the CPU, and is no case for the device that moves the data now" },
	{ "pass", "skip", NULL, true, "now-skipped", "passed before, and is skipped now" },
	{ "pass", "", NULL, true, "not-run", "passed before, and was not run now" },
	{ "pass", "pass", left_vram, true, "left-vram", "passes, but no longer in VRAM" },
	{ "pass", "pass", lost_peer_access, true, "not-dma",
	  "passes, but no device moves the data any more" },
	{ "pass", "pass", left_pool, true, "left-pool", "passes, but no longer tests a pool offset",
	  .fits_narrower_run = true },
	{ "pass", "pass", lost_yes, true, "not-yes", "the answer was yes, and is not now" },
	{ "pass", "pass", lost_ground, true, "less-proved",
	  "holds for less of the run than before" },
	{ "pass", "pass", shrank, true, "less-seen", "the second run saw less of the program",
	  .fits_narrower_run = true },
	{ "pass", "pass", left_the_cpu, false, "now-by-device",
	  "passes, and a device moves the data instead of the CPU" },
	{ "fail", "pass", NULL, false, "fixed", "failed before, and passes now" },
	{ "fail", "skip", NULL, false, "now-untried", "failed before, and is skipped now" },
	{ "skip", "pass", NULL, false, "now-passes", "was skipped before, and passes now" },
	{ NULL, "", NULL, false, "removed", "is only in the first run" },
	{ "", NULL, NULL, false, "added", "is only in the second run" },
	{ NULL, NULL, NULL, false, "changed", "has the same verdict, and other values" },
};

const struct pp_diff_rule *pp_diff_rule_for(json_object *before, json_object *after, bool common)
{
	const struct pp_diff_rule *rule = rules;

	while ((rule->before && !pp_text_is(before, "verdict", rule->before)) ||
	       (rule->after && !pp_text_is(after, "verdict", rule->after)) ||
	       (common && rule->fits_narrower_run) ||
	       (rule->applies && !rule->applies(before, after)))
		rule++;
	return rule;
}
