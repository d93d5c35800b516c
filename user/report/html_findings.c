// SPDX-License-Identifier: MIT
/* The page's account of what did not pass: each fault once, with the cases that it hit. */
#include <string.h>

#include "base/wording.h"
#include "html.h"
#include "text.h"

/* Beyond these, a list is folded. */
#define ROWS_OPEN 5

static void print_explanation(struct pp_page *page, json_object *finding)
{
	pp_text_origin(page, "", finding);
	pp_text_explanation(page, "", finding);
}

static void print_allocation(struct pp_page *page, json_object *finding)
{
	pp_text_allocation(page, "", finding);
}

static const char *meaning_of(const char *kind)
{
	for (int i = PP_KIND_NONE + 1; i < PP_KIND_COUNT; i++)
		if (!strcmp(pp_kinds[i].name, kind))
			return pp_kinds[i].meaning;
	return "";
}

static void start_anchored(struct pp_page *page, const char *tag, json_object *finding)
{
	pp_print(page, "<%s id=\"", tag);
	pp_print_anchor(page, pp_get_text(finding, "name"));
	pp_print(page, "\">");
}

/* The one whose picture says most. */
static json_object *best_example(json_object *cases)
{
	for (size_t i = 0; i < pp_length(cases); i++)
		if (pp_get(pp_get(pp_item(cases, i), "place"), "displacement"))
			return pp_item(cases, i);
	return pp_item(cases, 0);
}

static void print_others(struct pp_page *page, json_object *cases, json_object *example)
{
	size_t count = pp_length(cases) - 1;

	pp_print(page, "<details%s><summary>It also hit %s</summary><ul class=\"hit\">\n",
		 count <= ROWS_OPEN || page->style.verbose ? " open" : "",
		 pp_counted(count, "other case", "other cases").text);
	for (size_t i = 0; i <= count; i++) {
		json_object *item = pp_item(cases, i);

		if (item == example)
			continue;
		pp_print(page, "<li><details><summary>");
		start_anchored(page, "span", item);
		pp_html_element(page, "code", "%s", pp_get_text(item, "name"));
		pp_print(page, "</span>");
		pp_html_element(page, "span class=\"dim\"", "%s", pp_get_text(item, "reason"));
		pp_print(page, "</summary>");
		pp_html_as_text(page, "why", item, print_explanation);
		pp_print(page, "</details></li>\n");
	}
	pp_print(page, "</ul></details>\n");
}

static void print_fault(struct pp_page *page, json_object *cases)
{
	json_object *example = best_example(cases);

	start_anchored(page, "article", example);
	pp_html_element(page, "h4", "%s", pp_get_text(example, "name"));
	if (pp_get_number(example, "size"))
		pp_html_as_text(page, "dim", example, print_allocation);
	pp_html_as_text(page, "why", example, print_explanation);
	pp_html_page_map(page, example);
	if (pp_length(cases) > 1)
		print_others(page, cases, example);
	pp_print(page, "</article>\n");
}

/* The same kind on another route, or from another place in a program, is another fault. */
static bool are_one_fault(json_object *a, json_object *b)
{
	static const char *const keys[] = { "device",  "peer",	    "known_fault", "call",
					    "library", "backtrace", NULL };

	return pp_same_values(a, b, keys);
}

static void print_kind(struct pp_page *page, json_object *group)
{
	const char *kind = pp_get_text(pp_item(group, 0), "kind");
	json_object *faults = pp_new_array();

	pp_html_element(page, "h3 class=\"fail\"", "%s (%zu)", *kind ? kind : "failed",
			pp_length(group));
	pp_html_element(page, "p class=\"dim\"", "%s", meaning_of(kind));
	for (size_t i = 0; i < pp_length(group); i++) {
		size_t at = 0;

		while (at < pp_length(faults) &&
		       !are_one_fault(pp_item(pp_item(faults, at), 0), pp_item(group, i)))
			at++;
		if (at == pp_length(faults)) {
			json_object *cases = pp_new_array();

			pp_push_shared(faults, cases);
			json_object_put(cases);
		}
		pp_push_shared(pp_item(faults, at), pp_item(group, i));
	}
	for (size_t i = 0; i < pp_length(faults); i++)
		print_fault(page, pp_item(faults, i));
	json_object_put(faults);
}

static void print_expected(struct pp_page *page, json_object *group)
{
	json_object *first = pp_item(group, 0);
	bool failed = pp_outcome_of(first) == PP_XFAILED;

	pp_print(page, "<div class=\"panel\">");
	pp_html_element(page, "p class=\"skip\"", "%zu %s: %s", pp_length(group),
			failed ? "failed as expected" : "passed, although expected to fail",
			pp_get_text(first, "expected"));
	pp_print(page, "<details%s><summary>The cases</summary>",
		 pp_length(group) <= ROWS_OPEN ? " open" : "");
	for (size_t i = 0; i < pp_length(group); i++) {
		json_object *item = pp_item(group, i);

		pp_html_element(page, "pre", "%s%s%s%s%s", pp_get_text(item, "name"),
				failed ? ": " : "", pp_get_text(item, "kind"), failed ? ": " : "",
				failed ? pp_get_text(item, "reason") : "");
	}
	pp_print(page, "</details></div>\n");
}

static void print_skips(struct pp_page *page, json_object *group)
{
	json_object *first = pp_item(group, 0);

	pp_print(page, "<div class=\"panel\">");
	pp_html_element(page, "p class=\"skip\"", "%zu skipped%s%s", pp_length(group),
			pp_get(first, "kind") ? ": " : "", pp_get_text(first, "kind"));
	pp_html_as_text(page, "why", first, print_explanation);
	pp_print(page, "</div>\n");
}

void pp_html_findings(struct pp_page *page, json_object *cases)
{
	struct pp_totals totals = pp_totals_of(cases);

	if (totals.failed)
		pp_html_element(page, "h2", "Findings");
	pp_text_groups(page, cases, PP_FAILED, "kind", print_kind);
	if (totals.xfailed || totals.xpassed)
		pp_html_element(page, "h2", "Known failures");
	pp_text_groups(page, cases, PP_XPASSED, "expected", print_expected);
	pp_text_groups(page, cases, PP_XFAILED, "expected", print_expected);
	if (totals.skipped)
		pp_html_element(page, "h2", "Skips");
	pp_text_groups(page, cases, PP_SKIPPED, "reason", print_skips);
}
