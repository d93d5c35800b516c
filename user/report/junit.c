// SPDX-License-Identifier: MIT
#include "cases.h"
#include "render.h"
#include "text.h"

#define STOPPED "the run was stopped"

static void print_attribute(struct pp_page *page, const char *name, const char *value)
{
	pp_print(page, " %s=\"", name);
	pp_print_markup(page, value);
	pp_print(page, "\"");
}

static void print_properties(struct pp_page *page, json_object *report)
{
	json_object *machine = pp_get(report, "machine");
	static const char *const keys[] = { "kernel", "runtime", "loader", "iommu", "simulated" };

	pp_print(page, "    <properties>\n");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		pp_print(page, "      <property name=\"%s\"", keys[i]);
		print_attribute(page, "value",
				json_object_get_string(pp_get(machine, keys[i])) ?: "");
		pp_print(page, "/>\n");
	}
	if (pp_get(report, "seed"))
		pp_print(page, "      <property name=\"seed\" value=\"%" PRId64 "\"/>\n",
			 pp_get_number(report, "seed"));
	pp_print(page, "    </properties>\n");
}

/* The reason is there twice, since Jenkins shows the attribute and GitLab the text. */
static void print_outcome(struct pp_page *page, const char *tag, json_object *result)
{
	struct pp_page content = { page->stream, .markup = true };
	bool expected = pp_outcome_of(result) == PP_XFAILED;

	pp_print(page, "<%s", tag);
	/* JUnit's schemas give a skip no type. */
	if (pp_outcome_of(result) == PP_FAILED)
		print_attribute(page, "type", pp_get_text(result, "kind"));
	pp_print(page, " message=\"%s", expected ? "expected failure: " : "");
	pp_print_markup(page, pp_get_text(result, expected ? "expected" : "reason"));
	pp_print(page, "\">");
	pp_text_origin(&content, "", result);
	pp_text_explanation(&content, "", result);
	pp_print(page, "</%s>", tag);
}

/* JUnit has no expected failures, and by custom shows them as skips. */
static void print_case(struct pp_page *page, json_object *result)
{
	enum pp_outcome outcome = pp_outcome_of(result);

	pp_print(page, "    <testcase classname=\"peerprobe\"");
	print_attribute(page, "name", pp_get_text(result, "name"));
	if (pp_get(result, "duration_ns"))
		pp_print(page, " time=\"%.6f\"",
			 pp_get_real(result, "duration_ns") / PP_NS_PER_SECOND);
	pp_print(page, ">");
	if (outcome == PP_XPASSED) {
		pp_print(page, "<system-out>unexpected pass: ");
		pp_print_markup(page, pp_get_text(result, "expected"));
		pp_print(page, "</system-out>");
	} else if (outcome != PP_PASSED) {
		print_outcome(page, outcome == PP_FAILED ? "failure" : "skipped", result);
	}
	pp_print(page, "</testcase>\n");
}

void pp_render_junit(struct pp_page *page, const struct pp_report_ops *ops, json_object *report)
{
	json_object *results = pp_report_cases(ops, report), *machine = pp_get(report, "machine");
	struct pp_totals totals = pp_totals_of(results);
	bool stopped = !pp_get_flag(report, "complete");

	pp_print(page, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
	pp_print(page, "<testsuites>\n");
	pp_print(page, "  <testsuite name=\"peerprobe\" tests=\"%zu\" failures=\"%zu\"",
		 pp_length(results) + stopped, totals.failed);
	pp_print(page, " errors=\"%d\" skipped=\"%zu\"", stopped, totals.skipped + totals.xfailed);
	print_attribute(page, "hostname", pp_get_text(machine, "host"));
	print_attribute(page, "timestamp", pp_get_text(report, "date"));
	pp_print(page, ">\n");
	print_properties(page, report);
	for (size_t i = 0; i < pp_length(results); i++)
		print_case(page, pp_item(results, i));
	if (stopped)
		pp_print(page, "    <testcase classname=\"peerprobe\" name=\"complete\">%s\n",
			 "<error message=\"" STOPPED "\">" STOPPED "</error></testcase>");
	pp_print(page, "  </testsuite>\n");
	pp_print(page, "</testsuites>\n");
	json_object_put(results);
}
