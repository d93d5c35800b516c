// SPDX-License-Identifier: MIT
/* A check for a person: one row for each allocation, then whatever did not pass. */
#include <string.h>

#include "base/wording.h"
#include "grid.h"
#include "peer/import.h"
#include "report.h"
#include "report/text.h"

#define ROW_FORMAT "%-*s %9s %8s %9s"
#define MIN_NAME_WIDTH 14
#define CELL_WIDTH 13

static void print_cell(struct pp_page *page, const struct pp_stretch *row, const char *attach)
{
	struct pp_grid_cell cell = pp_grid_cell(row, attach);
	struct pp_totals totals = cell.totals;
	int width = CELL_WIDTH;
	char text[64] = "-";

	if (totals.failed)
		snprintf(text, sizeof(text), "%2zu FAIL", totals.failed);
	else if (totals.passed)
		snprintf(text, sizeof(text), "%2zu ok %s", totals.passed, cell.placement);
	else if (totals.skipped)
		snprintf(text, sizeof(text), "   skip");
	if (!strcmp(attach, pp_attach_names[PEERPROBE_ATTACH_STATIC]))
		width = 0;
	pp_print_in(page, totals.failed ? PP_RED : (totals.passed ? PP_GREEN : PP_DIM), "  %-*s",
		    width, text);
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
	for (const char *const *attach = pp_attach_names; *attach; attach++)
		print_cell(page, row, *attach);
	pp_print(page, "\n");
}

static void print_tables(struct pp_page *page, json_object *results)
{
	int width = name_width(results);

	for (struct pp_stretch table = { results }; pp_grid_next_table(&table);) {
		json_object *first = pp_item(results, table.first);

		pp_print(page, "\n");
		if (!pp_grid_is_alone(&table))
			pp_print_in(page, PP_BOLD, "%s and %s, by %s\n",
				    pp_get(first, "device") ? pp_get_text(first, "device") :
							      "no GPU",
				    pp_get_text(first, "peer"), pp_get_text(first, "engine"));
		pp_print_in(page, PP_BOLD, ROW_FORMAT "  %-*s  %-*s  %s\n", width, "memory", "size",
			    "dma-buf", "offset", CELL_WIDTH, pp_attach_names[0], CELL_WIDTH,
			    pp_attach_names[1], pp_attach_names[2]);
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

void pp_check_summary(struct pp_page *page, json_object *report)
{
	json_object *summary = pp_get(report, "summary");

	if (pp_get_number(summary, "peer_to_peer"))
		pp_print(page, "Peer-to-peer: %s moved the right bytes by DMA in VRAM\n",
			 pp_counted(pp_get_number(summary, "peer_to_peer"), "case", "cases").text);
	else
		pp_print_in(page, PP_YELLOW, "No peer-to-peer: %s\n",
			    pp_get_text(summary, "cause"));
	if (pp_get_number(summary, "known_faults"))
		pp_print(page, "Known faults of this runtime: %" PRId64 " of the failures\n",
			 pp_get_number(summary, "known_faults"));
}

/* The candidates under @key that the run left alone, if there are any. */
static void print_others(struct pp_page *page, json_object *machine, const char *key,
			 const char *option)
{
	json_object *all = pp_get(pp_get(machine, "candidates"), key), *used = pp_get(machine, key);
	bool any = false;

	for (size_t i = 0; i < pp_length(all); i++) {
		if (pp_has_item_named(used, pp_as_text(pp_item(all, i))))
			continue;
		pp_print(page, "%s%s", any ? ", " : "Unused  ", pp_as_text(pp_item(all, i)));
		any = true;
	}
	if (any)
		pp_print(page, " (see %s and --full)\n", option);
}

static void print_choices(struct pp_page *page, json_object *machine)
{
	json_object *gpu = pp_item(pp_get(machine, "devices"), 0);

	if (pp_length(pp_get(pp_get(machine, "candidates"), "devices")) > 1)
		pp_print(page, "Chosen  %s (%s)\n", pp_get_text(gpu, "name"),
			 pp_get_text(gpu, "chosen_because"));
	print_others(page, machine, "devices", "--device");
	print_others(page, machine, "peers", "--peer");
}

void pp_check_text(struct pp_page *page, json_object *report)
{
	json_object *results = pp_get(report, "results");
	struct pp_totals totals = pp_totals_of(results);

	/* The whole check was one skip. */
	if (pp_length(results) == 1 && totals.skipped &&
	    !pp_length(pp_get(pp_get(report, "machine"), "peers"))) {
		pp_print(page, "skipped: %s\n", pp_get_text(pp_item(results, 0), "reason"));
		return;
	}

	pp_text_machine(page, "", report);
	print_choices(page, pp_get(report, "machine"));
	print_tables(page, results);
	pp_text_failures(page, results);
	pp_text_groups(page, results, "skip", "reason", print_skips);
	pp_text_notes(page, "", report);
	pp_print(page, "\n");
	pp_check_summary(page, report);
	pp_print_in(page, totals.failed ? PP_RED : PP_BOLD, "%zu passed, %zu failed, %zu skipped\n",
		    totals.passed, totals.failed, totals.skipped);
}
