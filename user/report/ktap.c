// SPDX-License-Identifier: MIT
#include <string.h>

#include "cases.h"
#include "ktap.h"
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

static void print_diagnostics(struct pp_page *page, json_object *result)
{
	if (pp_get(result, "kind"))
		pp_print(page, DIAGNOSTIC "%s\n", pp_get_text(result, "kind"));
	pp_text_origin(page, DIAGNOSTIC, result);
	pp_text_explanation(page, DIAGNOSTIC, result);
}

void pp_ktap_remark_on(struct pp_page *page, json_object *result)
{
	pp_print(page, DIAGNOSTIC "%s: %s\n", pp_get_text(result, "verdict"),
		 pp_get_text(result, "name"));
	print_diagnostics(page, result);
}

void pp_ktap_result(struct pp_page *page, json_object *result, size_t number)
{
	enum pp_outcome outcome = pp_outcome_of(result);
	const char *kind = pp_get_text(result, "kind");

	/* Parsers give a test the diagnostics that come before its line. */
	if (outcome == PP_FAILED || outcome == PP_XFAILED)
		print_diagnostics(page, result);
	print_line(page, outcome == PP_FAILED ? "not ok" : "ok", number,
		   pp_get_text(result, "name"));
	if (outcome == PP_SKIPPED)
		pp_print(page, " # SKIP %s%s%s", kind, *kind ? ": " : "",
			 pp_get_text(result, "reason"));
	if (outcome == PP_XFAILED || outcome == PP_XPASSED)
		pp_print(page, " # %s %s", outcome == PP_XFAILED ? "XFAIL" : "XPASS",
			 pp_get_text(result, "expected"));
	pp_print(page, "\n");
}

void pp_ktap_plan(struct pp_page *page, size_t count)
{
	pp_print(page, "1..%zu\n", count);
}

void pp_ktap_start(struct pp_page *page, json_object *report, struct pp_optional planned)
{
	pp_print(page, "KTAP version 1\n");
	if (planned.known)
		pp_ktap_plan(page, planned.value);
	pp_text_machine(page, "# ", report);
}

void pp_ktap_end(struct pp_page *page, json_object *report, struct pp_totals totals, bool with_plan)
{
	bool complete = pp_get_flag(report, "complete");

	pp_text_notes(page, "# ", report);
	totals.failed += !complete;
	if (!complete)
		pp_print(page, "not ok %zu complete\n", pp_totals_count(totals));
	if (with_plan)
		pp_ktap_plan(page, pp_totals_count(totals));
	pp_print(page, "# Totals: pass:%zu fail:%zu xfail:%zu xpass:%zu skip:%zu error:0\n",
		 totals.passed - totals.xpassed, totals.failed, totals.xfailed, totals.xpassed,
		 totals.skipped);
}

void pp_render_ktap(struct pp_page *page, const struct pp_report_ops *ops, json_object *report)
{
	json_object *cases = pp_report_cases(ops, report);

	pp_ktap_start(page, report, pp_known(pp_length(cases) + !pp_get_flag(report, "complete")));
	for (size_t i = 0; i < pp_length(cases); i++)
		pp_ktap_result(page, pp_item(cases, i), i + 1);
	pp_ktap_end(page, report, pp_totals_of(cases), false);
	json_object_put(cases);
}
