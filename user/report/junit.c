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

static void print_properties(struct pp_page *page, json_object *machine)
{
	static const char *const keys[] = { "kernel", "runtime", "loader", "iommu", "simulated" };

	pp_print(page, "    <properties>\n");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		pp_print(page, "      <property name=\"%s\"", keys[i]);
		print_attribute(page, "value",
				json_object_get_string(pp_get(machine, keys[i])) ?: "");
		pp_print(page, "/>\n");
	}
	pp_print(page, "    </properties>\n");
}

/* The reason is there twice, since Jenkins shows the attribute and GitLab the text. */
static void print_outcome(struct pp_page *page, const char *tag, json_object *result)
{
	struct pp_page content = { page->stream, .markup = true };

	pp_print(page, "<%s", tag);
	/* JUnit's schemas give a skip no type. */
	if (!pp_text_is(result, "verdict", "skip"))
		print_attribute(page, "type", pp_get_text(result, "kind"));
	print_attribute(page, "message", pp_get_text(result, "reason"));
	pp_print(page, ">");
	pp_text_origin(&content, "", result);
	pp_text_explanation(&content, "", result);
	pp_print(page, "</%s>", tag);
}

static void print_case(struct pp_page *page, json_object *result)
{
	pp_print(page, "    <testcase classname=\"peerprobe\"");
	print_attribute(page, "name", pp_get_text(result, "name"));
	pp_print(page, ">");
	if (pp_text_is(result, "verdict", "skip"))
		print_outcome(page, "skipped", result);
	else if (!pp_text_is(result, "verdict", "pass"))
		print_outcome(page, "failure", result);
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
	pp_print(page, " errors=\"%d\" skipped=\"%zu\"", stopped, totals.skipped);
	print_attribute(page, "hostname", pp_get_text(machine, "host"));
	print_attribute(page, "timestamp", pp_get_text(report, "date"));
	pp_print(page, ">\n");
	print_properties(page, machine);
	for (size_t i = 0; i < pp_length(results); i++)
		print_case(page, pp_item(results, i));
	if (stopped)
		pp_print(page, "    <testcase classname=\"peerprobe\" name=\"complete\">%s\n",
			 "<error message=\"" STOPPED "\">" STOPPED "</error></testcase>");
	pp_print(page, "  </testsuite>\n");
	pp_print(page, "</testsuites>\n");
	json_object_put(results);
}
