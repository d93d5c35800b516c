// SPDX-License-Identifier: MIT
#include <string.h>

#include "cases.h"
#include "render.h"
#include "text.h"

/* After a bare "# ", a message could pass for a nested test's result. */
#define DIAGNOSTIC "# | "

/* A '#' would start a directive, and could turn a failure into a skip. */
static void print_line(struct pp_page *page, const char *verdict, size_t number, const char *name)
{
	pp_print(page, "%s %zu ", verdict, number);
	while (*name) {
		size_t length = strcspn(name, "#");

		pp_print(page, "%.*s%s", (int)length, name, name[length] ? "?" : "");
		name += length + !!name[length];
	}
}

static void print_result(struct pp_page *page, json_object *result, size_t number)
{
	const char *name = pp_get_text(result, "name"), *kind = pp_get_text(result, "kind");
	bool skipped = pp_text_is(result, "verdict", "skip");
	bool failed = !skipped && !pp_text_is(result, "verdict", "pass");

	/* Parsers give a test the diagnostics that come before its line. */
	if (failed && *kind)
		pp_print(page, DIAGNOSTIC "%s\n", kind);
	if (failed) {
		pp_text_origin(page, DIAGNOSTIC, result);
		pp_text_explanation(page, DIAGNOSTIC, result);
	}
	print_line(page, failed ? "not ok" : "ok", number, name);
	if (skipped)
		pp_print(page, " # SKIP %s%s%s", kind, *kind ? ": " : "",
			 pp_get_text(result, "reason"));
	pp_print(page, "\n");
}

void pp_render_ktap(struct pp_page *page, const struct pp_report_ops *ops, json_object *report)
{
	json_object *cases = pp_report_cases(ops, report);
	struct pp_totals totals = pp_totals_of(cases);
	size_t count = pp_length(cases);
	bool complete = pp_get_flag(report, "complete");

	pp_print(page, "KTAP version 1\n");
	pp_print(page, "1..%zu\n", count + !complete);
	pp_text_machine(page, "# ", report);
	for (size_t i = 0; i < count; i++)
		print_result(page, pp_item(cases, i), i + 1);
	pp_text_notes(page, "# ", report);
	if (!complete)
		pp_print(page, "not ok %zu complete\n", count + 1);
	pp_print(page, "# Totals: pass:%zu fail:%zu xfail:0 xpass:0 skip:%zu error:0\n",
		 totals.passed, totals.failed + !complete, totals.skipped);
	json_object_put(cases);
}
