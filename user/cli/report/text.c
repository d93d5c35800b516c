// SPDX-License-Identifier: MIT
/* A fleet for a person, as text and on a page: a row for each machine, then each fault once. */
#include <stdio.h>
#include <string.h>

#include "base/wording.h"
#include "fleet.h"
#include "report/html.h"
#include "report/text.h"

#define NAMES_SHOWN 10
#define CASES_SHOWN 3
#define MAX_COLUMNS (4 + PP_TRAIT_COLUMNS)

struct row {
	char cells[MAX_COLUMNS][256];
	size_t count;
};

static void add_cell(struct row *row, const char *text)
{
	snprintf(row->cells[row->count++], sizeof(*row->cells), "%s", *text ? text : "-");
}

static void add_count(struct row *row, json_object *item, const char *key, const char *title)
{
	char text[32];

	snprintf(text, sizeof(text), "%" PRId64, pp_get_number(pp_get(item, "summary"), key));
	add_cell(row, item ? text : title);
}

/* The headings, if @item is NULL. A trait that all machines share needs no column. */
static struct row row_of(json_object *fleet, json_object *item)
{
	const char *verdict = pp_text_is(item, "verdict", "fail") ? "FAIL" :
								    pp_get_text(item, "verdict");
	struct row row = {};

	add_cell(&row, item ? pp_get_text(item, "name") : "machine");
	add_cell(&row, item ? verdict : "verdict");
	add_count(&row, item, "passed", "passed");
	add_count(&row, item, "peer_to_peer", "p2p");
	for (const struct pp_trait *trait = pp_traits; trait < pp_traits + PP_TRAIT_COLUMNS;
	     trait++)
		if (!pp_get(pp_get(fleet, "traits"), trait->key))
			add_cell(&row, item ? pp_get_text(pp_get(item, "traits"), trait->key) :
					      trait->title);
	return row;
}

static void print_row(struct pp_page *page, json_object *fleet, json_object *item,
		      const int *widths)
{
	enum pp_colour colour = pp_text_is(item, "verdict", "pass") ? PP_PLAIN : PP_YELLOW;
	struct row row = row_of(fleet, item);
	const char *gap = "  ";

	colour = pp_text_is(item, "verdict", "fail") ? PP_RED : colour;
	for (size_t i = 0; i < row.count; i++) {
		bool is_last = i + 1 == row.count && item &&
			       !pp_first_entry(pp_get(item, "faults"));

		pp_print_in(page, item ? colour : PP_BOLD, "%s%-*s", i ? gap : "",
			    is_last ? 0 : widths[i], row.cells[i]);
	}
	if (!item)
		pp_print_in(page, PP_BOLD, "  failed cases");
	pp_for_each_key(entry, pp_get(item, "faults")) {
		pp_print_in(page, colour, "%s%" PRId64 " %s", gap,
			    json_object_get_int64(pp_value(entry)), pp_key(entry));
		gap = ", ";
	}
	pp_print(page, "\n");
}

static void print_table(struct pp_page *page, json_object *fleet)
{
	json_object *results = pp_get(fleet, "results");
	int widths[MAX_COLUMNS] = {};

	/* Past the last machine come the headings. */
	for (size_t i = 0; i <= pp_length(results); i++) {
		struct row row = row_of(fleet, pp_item(results, i));

		for (size_t j = 0; j < row.count; j++)
			widths[j] = pp_max(widths[j], strlen(row.cells[j]));
	}
	print_row(page, fleet, NULL, widths);
	for (size_t i = 0; i < pp_length(results); i++)
		print_row(page, fleet, pp_item(results, i), widths);
}

static const char *title_of(const char *key)
{
	const struct pp_trait *trait = pp_traits;

	while (trait->key && strcmp(trait->key, key) != 0)
		trait++;
	return trait->title ?: key;
}

static void print_common(struct pp_page *page, json_object *fault)
{
	json_object *common = pp_get(fault, "common");
	int64_t others = pp_get_number(fault, "others"),
		alike = pp_get_number(fault, "others_with_all");

	if (others && !pp_length(common))
		pp_print(page, "      nothing that is recorded sets them apart from the others\n");
	for (size_t i = 0; i < pp_length(common); i++) {
		json_object *item = pp_item(common, i);

		pp_print(page, "      in common: %s %s, ", title_of(pp_get_text(item, "trait")),
			 pp_get_text(item, "value"));
		if (pp_get_number(item, "others"))
			pp_print(page, "as on %" PRId64 " of the other %" PRId64 "\n",
				 pp_get_number(item, "others"), others);
		else
			pp_print_in(page, PP_BOLD, "which no other machine has\n");
	}
	if (pp_length(common) > 1 && !alike)
		pp_print_in(page, PP_BOLD, "      no other machine has all of these\n");
}

static void print_cases(struct pp_page *page, json_object *cases, size_t most)
{
	size_t count = 0;

	pp_for_each_key(entry, cases)
		if (count++ < most)
			pp_print(page, "      case %s, on %s\n", pp_key(entry),
				 pp_counted(json_object_get_int64(pp_value(entry)), "machine",
					    "machines")
					 .text);
	if (count > most)
		pp_print(page, "      and %s\n",
			 pp_counted(count - most, "more case", "more cases").text);
}

static void print_machines(struct pp_page *page, json_object *fault)
{
	json_object *machines = pp_get(fault, "machines");
	size_t count = pp_length(machines);
	size_t shown = page->style.verbose ? count : pp_min(count, NAMES_SHOWN);

	for (size_t i = 0; i < shown; i++)
		pp_print(page, "%s%s", i ? ", " : "      on ", pp_as_text(pp_item(machines, i)));
	if (shown < count)
		pp_print(page, " and %zu more", count - shown);
	pp_print(page, "\n");
	print_common(page, fault);
}

static void print_example(struct pp_page *page, json_object *fault)
{
	json_object *example = pp_get(fault, "example");

	if (!example)
		return;
	pp_print(page, "      for example, %s in %s:\n", pp_get_text(example, "name"),
		 pp_get_text(example, "file"));
	pp_text_explanation(page, "        ", example);
}

static void print_shared_traits(struct pp_page *page, json_object *fleet)
{
	const char *gap = "All have ";

	for (const struct pp_trait *trait = pp_traits; trait < pp_traits + PP_TRAIT_COLUMNS;
	     trait++) {
		if (!pp_get(pp_get(fleet, "traits"), trait->key))
			continue;
		pp_print(page, "%s%s %s", gap, trait->title,
			 pp_get_text(pp_get(fleet, "traits"), trait->key));
		gap = "; ";
	}
	if (*gap == ';')
		pp_print(page, "\n");
}

void pp_fleet_summary(struct pp_page *page, json_object *fleet)
{
	json_object *results = pp_get(fleet, "results");
	size_t without = 0;

	pp_text_notes(page, "", fleet);
	print_shared_traits(page, fleet);
	for (size_t i = 0; i < pp_length(results); i++)
		without += pp_get(pp_item(results, i), "summary") &&
			   !pp_get_number(pp_get(pp_item(results, i), "summary"), "peer_to_peer");
	if (without)
		pp_print_in(page, PP_YELLOW, "No peer-to-peer on %s\n",
			    pp_counted(without, "machine", "machines").text);
}

void pp_fleet_text(struct pp_page *page, json_object *fleet)
{
	json_object *faults = pp_get(fleet, "faults");
	struct pp_totals totals = pp_totals_of(pp_get(fleet, "results"));

	print_table(page, fleet);
	for (size_t i = 0; i < pp_length(faults); i++) {
		json_object *fault = pp_item(faults, i);

		pp_print(page, "\n");
		pp_print_in(page, PP_RED, "FAIL  %s, on %zu of %zu machines\n",
			    pp_get_text(fault, "kind"), pp_length(pp_get(fault, "machines")),
			    pp_totals_count(totals));
		print_machines(page, fault);
		print_cases(page, pp_get(fault, "cases"),
			    page->style.verbose ? SIZE_MAX : CASES_SHOWN);
		print_example(page, fault);
	}
	pp_print(page, "\n");
	pp_fleet_summary(page, fleet);
	if (pp_get_flag(pp_get(fleet, "machine"), "simulated"))
		pp_print_in(page, PP_YELLOW, "Some or all of the hardware was simulated\n");
	pp_print_in(page, totals.failed ? PP_RED : PP_BOLD, "Machines: %s\n",
		    pp_totals_text(totals).text);
}

static void print_html_row(struct pp_page *page, json_object *fleet, json_object *item)
{
	json_object *faults = pp_get(fleet, "faults");
	struct row row = row_of(fleet, item);
	char verdict_tag[64];

	snprintf(verdict_tag, sizeof(verdict_tag), "td class=\"cell %s\"",
		 pp_text_is(item, "verdict", "fail") ?
			 "fail" :
			 (pp_text_is(item, "verdict", "pass") ? "pass" : "skip"));
	pp_print(page, "<tr>");
	for (size_t i = 0; i < row.count; i++) {
		const char *tag = i == 1 ? verdict_tag : "td class=\"cell\"";

		pp_html_element(page, item && i ? tag : "th class=\"cell\"", "%s", row.cells[i]);
	}
	for (size_t i = 0; i < pp_length(faults); i++) {
		const char *kind = pp_get_text(pp_item(faults, i), "kind");
		int64_t count = pp_get_number(pp_get(item, "faults"), kind);

		if (!item) {
			pp_html_element(page, "th class=\"kind\"", "%s", kind);
		} else if (!count) {
			pp_html_element(page, "td class=\"dim\"", "-");
		} else {
			pp_print(page, "<td class=\"fail\"><a href=\"#");
			pp_print_anchor(page, kind);
			pp_print(page, "\">%" PRId64 "</a></td>\n", count);
		}
	}
	pp_print(page, "</tr>\n");
}

static void print_all_cases(struct pp_page *page, json_object *fault)
{
	print_cases(page, pp_get(fault, "cases"), SIZE_MAX);
}

void pp_fleet_pictures(struct pp_page *page, json_object *fleet)
{
	json_object *results = pp_get(fleet, "results"), *faults = pp_get(fleet, "faults");

	for (size_t i = 0; i < pp_length(faults); i++) {
		json_object *fault = pp_item(faults, i);

		pp_print(page, "<article id=\"");
		pp_print_anchor(page, pp_get_text(fault, "kind"));
		pp_print(page, "\">");
		pp_html_element(page, "h4 class=\"fail\"", "%s, on %zu of %zu machines",
				pp_get_text(fault, "kind"), pp_length(pp_get(fault, "machines")),
				pp_length(results));
		pp_html_as_text(page, "flush", fault, print_machines);
		if (pp_get(fault, "example")) {
			pp_print(page, "<details><summary>An example, and the cases</summary>\n");
			pp_html_as_text(page, "flush", fault, print_example);
			pp_html_as_text(page, "flush", fault, print_all_cases);
			pp_print(page, "</details>\n");
		}
		pp_print(page, "</article>\n");
	}
	pp_print(page, "<div class=\"wide\"><table class=\"matrix\">");
	pp_html_element(page, "caption", "The machines, and their failed cases of each kind");
	pp_print(page, "<thead>");
	print_html_row(page, fleet, NULL);
	pp_print(page, "</thead><tbody>\n");
	for (size_t i = 0; i < pp_length(results); i++)
		print_html_row(page, fleet, pp_item(results, i));
	pp_print(page, "</tbody></table></div>\n");
}
