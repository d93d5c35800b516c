// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/parse.h"
#include "report.h"
#include "report/text.h"

#define CASES_SHOWN 3

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static void print_value(struct pp_page *page, const char *key, json_object *value)
{
	bool integer = json_object_is_type(value, json_type_int);

	if (integer && ends_with(key, "offset"))
		pp_print(page, "0x%" PRIx64, json_object_get_int64(value));
	else if (integer && ends_with(key, "size"))
		pp_print(page, "%s", pp_size_text(json_object_get_int64(value)).text);
	else if (json_object_is_type(value, json_type_double))
		pp_print(page, "%.3g", json_object_get_double(value));
	else
		pp_print(page, "%s", json_object_get_string(value) ?: "none");
}

static void print_differences(struct pp_page *page, const char *prefix, json_object *list)
{
	for (size_t i = 0; i < pp_length(list); i++) {
		json_object *item = pp_item(list, i);
		const char *key = pp_get_text(item, "key");

		pp_print(page, "%s%s: ", prefix, key);
		print_value(page, key, pp_get(item, "before"));
		pp_print(page, " -> ");
		print_value(page, key, pp_get(item, "after"));
		pp_print(page, "\n");
	}
}

static void print_group(struct pp_page *page, json_object *group)
{
	json_object *first = pp_item(group, 0);
	bool regression = pp_text_is(first, "verdict", "fail");
	size_t count = pp_length(group);
	size_t shown = page->style.verbose ? count : pp_min(count, CASES_SHOWN);

	pp_print(page, "\n");
	pp_print_in(page, regression ? PP_RED : PP_BOLD, "%s%s", regression ? "REGRESSION  " : "",
		    pp_get_text(first, "change"));
	pp_print(page, "  %zu: %s\n", count, pp_get_text(first, "reason"));
	for (size_t i = 0; i < shown; i++) {
		json_object *change = pp_item(group, i);

		pp_print(page, "  %s\n", pp_get_text(change, "name"));
		print_differences(page, "      ", pp_get(change, "fields"));
		if (pp_get(change, "details"))
			pp_print(page, "      %s\n",
				 pp_as_text(pp_item(pp_get(change, "details"), 0)));
	}
	if (shown < count)
		pp_print(page, "  and %zu more; --verbose shows all\n", count - shown);
}

static void print_run(struct pp_page *page, const char *label, json_object *run)
{
	pp_print(page, "%-7s %s, %s of %s\n", label, pp_get_text(run, "file"),
		 pp_get_text(run, "command"), pp_get_text(run, "date"));
}

void pp_diff_text(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *changes = pp_get(report, "changes");
	json_object *environment = pp_get(report, "environment");
	struct pp_totals totals = pp_totals_of(changes);

	print_run(page, "Before", pp_get(report, "before"));
	print_run(page, "After", pp_get(report, "after"));
	pp_print(page, "\n");
	pp_print_in(page, PP_BOLD, "Environment%s\n", pp_length(environment) ? "" : ": the same");
	print_differences(page, "  ", environment);

	pp_text_groups(page, changes, PP_FAILED, "change", print_group);
	pp_text_groups(page, changes, PP_PASSED, "change", print_group);
	pp_print(page, "\n");
	pp_text_notes(page, "", report);
	pp_print_in(page, totals.failed ? PP_RED : PP_BOLD,
		    "cases in both runs: %" PRId64 "; regressions: %zu; other changes: %zu\n",
		    pp_get_number(summary, "compared"), totals.failed, totals.passed);
}
