// SPDX-License-Identifier: MIT
/* A check for a person: one row for each allocation, then whatever did not pass. */
#include <string.h>

#include "base/wording.h"
#include "coverage.h"
#include "grid.h"
#include "links.h"
#include "pairs.h"
#include "report.h"
#include "report/text.h"
#include "soak.h"

#define ROW_FORMAT "%-*s %9s %8s %9s"
#define MIN_NAME_WIDTH 14
#define CELL_WIDTH 13
#define NAMES_SHOWN 3

static void print_cell(struct pp_page *page, const struct pp_stretch *row, const char *column,
		       int width)
{
	struct pp_grid_cell cell = pp_grid_cell(row, column);
	struct pp_totals totals = cell.totals;
	enum pp_colour colour = totals.passed ? PP_GREEN : PP_DIM;
	char text[64] = "-";

	if (totals.failed)
		snprintf(text, sizeof(text), "%2zu FAIL", totals.failed);
	else if (totals.xfailed)
		snprintf(text, sizeof(text), "%2zu xfail", totals.xfailed);
	else if (totals.passed)
		snprintf(text, sizeof(text), "%2zu ok %s", totals.passed, cell.placement);
	else if (totals.skipped)
		snprintf(text, sizeof(text), "   skip");
	colour = totals.xfailed ? PP_YELLOW : colour;
	pp_print_in(page, totals.failed ? PP_RED : colour, "  %-*s", width, text);
}

static int name_width(json_object *results)
{
	int width = MIN_NAME_WIDTH;

	for (size_t i = 0; i < pp_length(results); i++) {
		struct pp_grid_row head = pp_grid_row(pp_item(results, i));

		width = pp_max(width, strlen(head.name));
	}
	return width;
}

static void print_row(struct pp_page *page, const struct pp_stretch *row, int width)
{
	struct pp_grid_row head = pp_grid_row(pp_item(row->results, row->first));

	pp_print(page, ROW_FORMAT, width, head.name, head.size.text, head.dmabuf_size.text,
		 head.offset.text);
	for (const char *const *column = pp_grid_columns(row); *column; column++)
		print_cell(page, row, *column, column[1] ? CELL_WIDTH : 0);
	pp_print(page, "\n");
}

static void print_heading(struct pp_page *page, const struct pp_stretch *table, int width)
{
	char line[256] = "";

	pp_append(line, sizeof(line), ROW_FORMAT, width, "memory", "size", "dma-buf", "offset");
	for (const char *const *column = pp_grid_columns(table); *column; column++)
		pp_append(line, sizeof(line), "  %-*s", column[1] ? CELL_WIDTH : 0, *column);
	pp_print_in(page, PP_BOLD, "%s\n", line);
}

static void print_tables(struct pp_page *page, json_object *results)
{
	int width = name_width(results);

	for (struct pp_stretch table = { results }; pp_grid_next_table(&table);) {
		pp_print(page, "\n");
		if (!pp_grid_is_alone(&table) || pp_grid_is_of_second_attachment(&table))
			pp_print_in(page, PP_BOLD, "%s\n", pp_grid_caption(&table).text);
		print_heading(page, &table, width);
		for (struct pp_stretch row = { results }; pp_grid_next_row(&table, &row);)
			print_row(page, &row, width);
	}
	pp_print(page, "\n");
}

static void print_skips(struct pp_page *page, json_object *group)
{
	json_object *first = pp_item(group, 0);

	pp_print_in(page, PP_YELLOW, "skip");
	pp_print(page, "  %zu: ", pp_length(group));
	if (pp_get(first, "kind"))
		pp_print(page, "%s: ", pp_get_text(first, "kind"));
	pp_print(page, "%s\n", pp_get_text(first, "reason"));
	if (pp_get(first, "remedy") && (pp_get(first, "kind") || page->style.verbose))
		pp_print(page, "      remedy: %s\n", pp_get_text(first, "remedy"));
}

static void print_expected(struct pp_page *page, json_object *group)
{
	json_object *first = pp_item(group, 0);
	size_t count = pp_length(group);
	size_t shown = page->style.verbose ? count : pp_min(count, NAMES_SHOWN);

	pp_print_in(page, PP_YELLOW, pp_outcome_of(first) == PP_XFAILED ? "xfail" : "XPASS");
	pp_print(page, " %zu: %s%s\n", count,
		 pp_outcome_of(first) == PP_XFAILED ? "" : "passed, although expected to fail: ",
		 pp_get_text(first, "expected"));
	for (size_t i = 0; i < shown; i++)
		pp_print(page, "      %s%s%s\n", pp_get_text(pp_item(group, i), "name"),
			 pp_outcome_of(first) == PP_XFAILED ? ": " : "",
			 pp_get_text(pp_item(group, i), "kind"));
	if (shown < count)
		pp_print(page, "      and %zu more\n", count - shown);
}

static void print_failed_kind(struct pp_page *page, json_object *group)
{
	pp_print_in(page, PP_RED, "Failed: %s, in %s\n", pp_get_text(pp_item(group, 0), "kind"),
		    pp_counted(pp_length(group), "case", "cases").text);
}

/* Such as "DMA and RDMA". */
static struct pp_phrase name_movers(json_object *results)
{
	static const char *const names[][2] = { { "dma", "DMA" },
						{ "rdma", "RDMA" },
						{ "gpu", "GPU" } };
	struct pp_phrase phrase = {};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		bool took_part = false;

		for (size_t j = 0; !took_part && j < pp_length(results); j++)
			took_part = pp_get_flag(pp_item(results, j), "peer_to_peer") &&
				    pp_text_is(pp_item(results, j), "engine", names[i][0]);
		if (took_part)
			pp_append(phrase.text, sizeof(phrase.text), "%s%s",
				  *phrase.text ? " and " : "", names[i][1]);
	}
	return phrase;
}

void pp_check_summary(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *results = pp_get(report, "results");
	uint64_t right = pp_get_number(summary, "peer_to_peer");

	/* Some right bytes are no good news beside wrong ones. */
	pp_text_groups(page, results, PP_FAILED, "kind", print_failed_kind);
	if (right && pp_totals_of(results).failed)
		pp_print(page, "Of the other cases, %" PRIu64 " passed by %s in VRAM\n", right,
			 name_movers(results).text);
	else if (right)
		pp_print(page, "Peer-to-peer: %s moved the right bytes by %s in VRAM\n",
			 pp_counted(right, "case", "cases").text, name_movers(results).text);
	else
		pp_print_in(page, PP_YELLOW, "No peer-to-peer: %s\n",
			    pp_get_text(summary, "cause"));
	if (pp_get_number(summary, "known_faults"))
		pp_print(page, "Known faults of this runtime: %" PRId64 " of the failures\n",
			 pp_get_number(summary, "known_faults"));
	coverage_print(page, report);
	soak_print(page, report);
	/* These have no cell in the tables. */
	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_text_is(pp_item(results, i), "verdict", "pass") &&
		    !pp_get_number(pp_item(results, i), "size"))
			pp_print(page, "ok    %s: %s\n", pp_get_text(pp_item(results, i), "name"),
				 pp_get_text(pp_item(results, i), "reason"));
}

/* The candidates under @key that the run left alone, if there are any. */
static void print_others(struct pp_page *page, json_object *machine, const char *key,
			 const char *hint)
{
	json_object *all = pp_get(pp_get(machine, "candidates"), key);
	bool any = false;

	for (size_t i = 0; i < pp_length(all); i++) {
		const char *name = pp_as_text(pp_item(all, i));

		if (pp_has_item_named(pp_get(machine, "devices"), name) ||
		    pp_has_item_named(pp_get(machine, "peers"), name))
			continue;
		pp_print(page, "%s%s", any ? ", " : "Unused  ", name);
		any = true;
	}
	if (any)
		pp_print(page, " (%s)\n", hint);
}

static void print_choices(struct pp_page *page, json_object *machine)
{
	json_object *gpu = pp_item(pp_get(machine, "devices"), 0);

	if (pp_length(pp_get(pp_get(machine, "candidates"), "devices")) > 1)
		pp_print(page, "Chosen  %s (%s)\n", pp_get_text(gpu, "name"),
			 pp_get_text(gpu, "chosen_because"));
	print_others(page, machine, "devices", "see --device and --full");
	print_others(page, machine, "peers",
		     pp_text_is(pp_item(pp_get(machine, "peers"), 0), "witness", "accounting") ?
			     "see --peer; a DMA channel needs the module" :
			     "see --peer and --full");
}

/* The reason for a missing GPU has its remedy in it. */
static void print_obstacle(struct pp_page *page, json_object *result)
{
	pp_print(page, "skipped: %s", pp_get_text(result, "reason"));
	if (pp_text_is(result, "kind", pp_kinds[PP_PEER_UNAVAILABLE].name))
		pp_print(page, "; %s", pp_get_text(result, "remedy"));
	pp_print(page, "\n");
}

void pp_check_text(struct pp_page *page, json_object *report)
{
	json_object *results = pp_get(report, "results");
	struct pp_totals totals = pp_totals_of(results);

	/* The check could not start. */
	if (totals.skipped && totals.skipped == pp_length(results) &&
	    !pp_length(pp_get(pp_get(report, "machine"), "peers"))) {
		for (size_t i = 0; i < pp_length(results); i++)
			print_obstacle(page, pp_item(results, i));
		return;
	}

	pp_text_machine(page, "", report);
	print_choices(page, pp_get(report, "machine"));
	/* Its pieces are all alike. */
	if (pp_get(report, "sweep"))
		pp_print(page, "\n");
	else
		print_tables(page, results);
	pp_text_failures(page, results);
	pp_text_groups(page, results, PP_SKIPPED, "reason", print_skips);
	pp_text_groups(page, results, PP_XFAILED, "expected", print_expected);
	pp_text_groups(page, results, PP_XPASSED, "expected", print_expected);
	pp_text_notes(page, "", report);
	pp_print(page, "\n");
	if (page->style.verbose)
		links_print(page, report);
	pp_pairs_print(page, report);
	pp_check_summary(page, report);
	pp_print_in(page, totals.failed ? PP_RED : PP_BOLD, "%s\n", pp_totals_text(totals).text);
}
