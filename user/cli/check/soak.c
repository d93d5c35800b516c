// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/parse.h"
#include "base/wording.h"
#include "soak.h"

static int gravity_of(json_object *result)
{
	static const int gravities[] = {
		[PP_SKIPPED] = 0, [PP_PASSED] = 1, [PP_XPASSED] = 1,
		[PP_XFAILED] = 2, [PP_FAILED] = 3,
	};

	return gravities[pp_outcome_of(result)];
}

static void count(json_object *rounds, json_object *result)
{
	static const char *const keys[][2] = { { "pass", "passed" },
					       { "fail", "failed" },
					       { "skip", "skipped" } };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		pp_add_to(rounds, keys[i][1], pp_text_is(result, "verdict", keys[i][0]));
	if (pp_text_is(result, "verdict", "fail"))
		pp_add_to(pp_get(rounds, "kinds") ?: pp_put_object(rounds, "kinds"),
			  pp_get_text(result, "kind"), 1);
	if (pp_text_is(result, "verdict", "skip") && pp_get_number(rounds, "passed") &&
	    !pp_get(rounds, "why_skipped"))
		pp_put_shared(rounds, "why_skipped", pp_get(result, "reason"));
}

bool soak_fold(json_object *results, json_object *places, json_object *result, uint64_t round)
{
	const char *name = pp_get_text(result, "name");
	size_t place = pp_get(places, name) ? (size_t)pp_get_number(places, name) :
					      pp_length(results);
	json_object *kept = pp_item(results, place);

	if (round) {
		pp_put_number(result, "round", pp_known(round));
		if (kept && pp_get(kept, "rounds"))
			pp_put_shared(result, "rounds", pp_get(kept, "rounds"));
		count(pp_get(result, "rounds") ?: pp_put_object(result, "rounds"), result);
	}
	if (kept && gravity_of(result) <= gravity_of(kept))
		return false;
	pp_put_number(places, name, pp_known(place));
	pp_set_item(results, place, result);
	return true;
}

void soak_note_skips(json_object *report)
{
	json_object *results = pp_get(report, "results"), *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *why = pp_get(pp_get(pp_item(results, i), "rounds"), "why_skipped");

		count += !!why;
		first = first ?: why;
	}
	if (count)
		pp_push_text(pp_get(report, "notes"), "%s skipped in a later round: %s",
			     pp_counted(count, "case passed, and was", "cases passed, and were")
				     .text,
			     pp_as_text(first));
}

static void print_usage(struct pp_page *page, json_object *usage)
{
	pp_print(page,
		 "      after round %" PRId64 ": %" PRId64 " fds, %" PRId64
		 " mappings, %.1f MiB of VRAM, %.1f MiB of memory\n",
		 pp_get_number(usage, "round"), pp_get_number(usage, "fds"),
		 pp_get_number(usage, "mappings"), pp_get_real(usage, "vram") / MIB,
		 pp_get_real(usage, "memory") / MIB);
}

void soak_print(struct pp_page *page, json_object *report)
{
	json_object *soak = pp_get(report, "soak"), *results = pp_get(report, "results");
	uint64_t passed = 0, failed = 0;

	if (!soak)
		return;
	for (size_t i = 0; i < pp_length(results); i++) {
		passed += pp_get_number(pp_get(pp_item(results, i), "rounds"), "passed");
		failed += pp_get_number(pp_get(pp_item(results, i), "rounds"), "failed");
	}
	pp_print(page, "Soak: %s in %s, with %s and %s\n",
		 pp_counted(pp_get_number(soak, "rounds"), "round", "rounds").text,
		 pp_clock_text(pp_get_number(soak, "duration_ns")).text,
		 pp_counted(passed, "pass", "passes").text,
		 pp_counted(failed, "failure", "failures").text);
	print_usage(page, pp_get(soak, "first"));
	if (pp_get_number(soak, "rounds") > 1)
		print_usage(page, pp_get(soak, "last"));
}
