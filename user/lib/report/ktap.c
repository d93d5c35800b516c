// SPDX-License-Identifier: MIT
#include "render.h"
#include "text.h"

static void print_result(struct pp_page *page, json_object *result, size_t number)
{
	const char *name = pp_get_text(result, "name"), *kind = pp_get_text(result, "kind");

	if (pp_text_is(result, "verdict", "pass")) {
		pp_print(page, "ok %zu %s\n", number, name);
	} else if (pp_text_is(result, "verdict", "skip")) {
		pp_print(page, "ok %zu %s # SKIP %s%s%s\n", number, name, kind, *kind ? ": " : "",
			 pp_get_text(result, "reason"));
	} else {
		/* Parsers give a test the diagnostics that come before its line. */
		pp_print(page, "# %s\n", kind);
		pp_text_explanation(page, "# ", result);
		pp_print(page, "not ok %zu %s\n", number, name);
	}
}

void pp_render_ktap(struct pp_page *page, json_object *report)
{
	json_object *results = pp_get(report, "results");
	struct pp_totals totals = pp_totals_of(results);
	size_t count = pp_length(results);
	bool complete = pp_get_flag(report, "complete");

	pp_print(page, "KTAP version 1\n");
	pp_print(page, "1..%zu\n", count + !complete);
	pp_text_machine(page, "# ", report);
	for (size_t i = 0; i < count; i++)
		print_result(page, pp_item(results, i), i + 1);
	pp_text_notes(page, "# ", report);
	if (!complete)
		pp_print(page, "not ok %zu complete\n", count + 1);
	pp_print(page, "# Totals: pass:%zu fail:%zu xfail:0 xpass:0 skip:%zu error:0\n",
		 totals.passed, totals.failed + !complete, totals.skipped);
}
