// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>

#include "cases.h"

PP_PRINTF(4, 5)
static json_object *add_case(json_object *cases, const char *name, const char *verdict,
			     const char *format, ...)
{
	json_object *item = pp_push_object(cases);
	char reason[256];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	pp_put_text(item, "name", name);
	pp_put_text(item, "verdict", verdict);
	pp_put_text(item, "reason", reason);
	return item;
}

/* Nothing passes untried. */
static const char *pass_or_skip(int64_t tried)
{
	return tried ? "pass" : "skip";
}

/* Pointers, pids and ranks vary between runs, so a finding is named by its kind and call. */
static void add_findings(json_object *cases, json_object *findings)
{
	json_object *counts = json_object_new_object();

	for (size_t i = 0; i < pp_length(findings); i++) {
		json_object *finding = pp_item(findings, i), *item = pp_push_object(cases);
		char name[160];
		int64_t count;

		snprintf(name, sizeof(name), "%.60s%s%.60s", pp_get_text(finding, "kind"),
			 pp_get(finding, "call") ? "/" : "", pp_get_text(finding, "call"));
		count = pp_get_number(counts, name) + 1;
		pp_put_number(counts, name, pp_known(count));
		if (count > 1)
			pp_append(name, sizeof(name), "/%" PRId64, count);

		pp_for_each_key(entry, finding)
			pp_put_shared(item, pp_key(entry), pp_value(entry));
		pp_put_text(item, "name", name);
		pp_put_flag(item, "repeat", count > 1);
	}
	json_object_put(counts);
}

static void list_trace(json_object *cases, json_object *report)
{
	int64_t judged = pp_get_number(pp_get(report, "summary"), "judged");
	int64_t status = pp_get_number(report, "program_status");
	json_object *findings = pp_get(report, "findings");

	add_case(cases, "judged", pass_or_skip(judged), "registrations judged: %" PRId64, judged);
	add_findings(cases, findings);
	/* A process can die between counting a finding and writing it. */
	if (pp_get_number(pp_get(report, "summary"), "findings") && !pp_length(findings))
		add_case(cases, "findings", "fail", "there were findings, and none was kept");
	if (status)
		add_case(cases, "program", "fail", "the program ended with status %" PRId64,
			 status);
}

static void list_inspection(json_object *cases, json_object *report)
{
	if (pp_length(pp_get(report, "findings")))
		add_findings(cases, pp_get(report, "findings"));
	else if (pp_get(report, "dmabuf"))
		add_case(cases, "table", "pass", "the table is sound");
}

/* A ratio's verdict is whether it reached its target. */
static void list_bench(json_object *cases, json_object *report)
{
	pp_for_each_key(entry, pp_get(report, "ratios")) {
		json_object *spread = pp_get(pp_get(report, "spreads"), pp_key(entry));
		json_object *target = pp_get(spread, "target");
		double ratio = json_object_get_double(pp_value(entry));
		double wanted = json_object_get_double(target);
		const char *verdict = ratio >= wanted ? "pass" : "fail";
		json_object *item;

		if (target)
			item = add_case(cases, pp_key(entry), verdict,
					"the ratio is %.2f, and its target %.2f", ratio, wanted);
		else
			item = add_case(cases, pp_key(entry), "skip",
					"the ratio is %.2f, and has no target", ratio);
		pp_put_shared(item, "ratio", pp_value(entry));
		pp_put_shared(item, "spread", spread);
	}
}

static void list_changes(json_object *cases, json_object *report)
{
	json_object *summary = pp_get(report, "summary");

	add_case(cases, "compared", pass_or_skip(pp_get_number(summary, "compared")),
		 "cases in both runs: %" PRId64, pp_get_number(summary, "compared"));
	pp_push_all(cases, pp_get(report, "changes"));
}

static const struct {
	const char *command;
	void (*list)(json_object *cases, json_object *report);
} listers[] = {
	{ "bench", list_bench },
	{ "diff", list_changes },
	{ "inspect", list_inspection },
	{ "trace", list_trace },
};

json_object *pp_report_cases(json_object *report)
{
	json_object *cases = json_object_new_array();

	pp_push_all(cases, pp_get(report, "results"));
	for (size_t i = 0; i < ARRAY_SIZE(listers); i++)
		if (pp_text_is(report, "command", listers[i].command))
			listers[i].list(cases, report);
	return cases;
}

enum pp_exit_status pp_report_status(json_object *report)
{
	json_object *cases = pp_report_cases(report);
	struct pp_totals totals = pp_totals_of(cases);

	/* A list of dma-bufs has skipped nothing, and a benchmark that is slow has not failed. */
	if (pp_get(report, "dmabufs") || pp_text_is(report, "command", "bench"))
		totals = (struct pp_totals){
			.passed = pp_length(cases) || pp_get(report, "dmabufs") ||
				  pp_get(report, "imports") || pp_get(report, "transfers"),
		};
	totals.failed += !pp_get_flag(report, "complete");
	json_object_put(cases);
	return pp_totals_status(totals);
}
