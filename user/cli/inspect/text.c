// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/wording.h"
#include "report.h"
#include "report/text.h"

#define MAP_COLUMNS 64
#define MAP_ROWS 8
#define RUNS_SHOWN 8
#define DUMP_COLUMNS 16

/* Neighbouring runs alternate between the two letters, so that boundaries show. */
static const struct place {
	const char *name;
	const char *letters;
	enum pp_colour colour;
} places[] = {
	{ "vram", "Vv", PP_GREEN },   { "ram", "Rr", PP_YELLOW }, { "bar", "Bb", PP_RED },
	{ "unmapped", "!!", PP_RED }, { "other", "??", PP_RED },
};

static const struct place *place_of(json_object *run)
{
	size_t i = 0;

	while (i < ARRAY_SIZE(places) - 1 && !pp_text_is(run, "place", places[i].name))
		i++;
	return &places[i];
}

static uint64_t end_of(json_object *run)
{
	return (uint64_t)pp_get_number(run, "offset") + (uint64_t)pp_get_number(run, "length");
}

/* Draw the cell that ends at @end, and move @index on to the run that the next one starts in. */
static void print_cell(struct pp_page *page, json_object *runs, size_t *index, uint64_t end,
		       bool marked)
{
	const struct place *place = *index < pp_length(runs) ? place_of(pp_item(runs, *index)) :
							       NULL;
	char letter = place ? place->letters[*index % 2] : '.';

	while (*index < pp_length(runs) && end_of(pp_item(runs, *index)) <= end) {
		bool inside = end_of(pp_item(runs, (*index)++)) < end;

		/* A fault shows however little of the cell it has. */
		if (inside && *index < pp_length(runs) &&
		    place_of(pp_item(runs, *index))->colour == PP_RED) {
			place = place_of(pp_item(runs, *index));
			letter = place->letters[0];
		}
	}
	if (marked)
		pp_print_in(page, PP_BOLD, "*");
	else
		pp_print_in(page, place ? place->colour : PP_RED, "%c", letter);
}

static void print_map(struct pp_page *page, json_object *report)
{
	uint64_t size = pp_get_number(pp_get(report, "dmabuf"), "size"), cell = PP_PAGE;
	json_object *at = pp_get(report, "at");
	size_t index = 0;

	while (size / cell > (uint64_t)MAP_COLUMNS * MAP_ROWS)
		cell *= 2;
	pp_print(page, "\n");
	pp_print(page, "Each cell is %s: V VRAM, R RAM, B another BAR, ! unmapped, ? unknown,\n",
		 pp_size_text(cell).text);
	pp_print(page,
		 ". not in the segment table%s. Upper and lower case alternate between extents.\n",
		 at ? ", * the offset" : "");
	for (uint64_t i = 0; i < size / cell + !!(size % cell); i++) {
		if (i && !(i % MAP_COLUMNS))
			pp_print(page, "\n");
		if (!(i % MAP_COLUMNS))
			pp_print(page, "%12" PRIx64 "  ", i * cell);
		print_cell(page, pp_get(report, "runs"), &index, (i + 1) * cell,
			   at && pp_get_number(at, "offset") / cell == i);
	}
	pp_print(page, "\n");
}

static void print_place(struct pp_page *page, json_object *run)
{
	if (pp_get(run, "device"))
		pp_print(page, "BAR %" PRId64 " of %s", pp_get_number(run, "bar"),
			 pp_get_text(run, "device"));
	else if (pp_get(run, "numa_node"))
		pp_print(page, "RAM on node %" PRId64, pp_get_number(run, "numa_node"));
	else
		pp_print(page, "%s", pp_get_text(run, "place"));
}

static void print_runs(struct pp_page *page, json_object *runs)
{
	size_t count = pp_length(runs),
	       shown = page->style.verbose ? count : pp_min(count, RUNS_SHOWN);

	pp_print(page, "\n");
	pp_print_in(page, PP_BOLD, "%12s %10s %7s %15s %15s  place\n", "offset", "length",
		    "segment", "DMA address", "physical");
	for (size_t i = 0; i < shown; i++) {
		json_object *run = pp_item(runs, i);

		pp_print(page, "%12" PRIx64 " %10s %7" PRId64 " %15s %15s  ",
			 pp_get_number(run, "offset"),
			 pp_size_text(pp_get_number(run, "length")).text,
			 pp_get_number(run, "segment"), pp_get_text(run, "dma_address"),
			 pp_get_text(run, "physical"));
		print_place(page, run);
		pp_print(page, "\n");
	}
	if (shown < count)
		pp_print(page, "%12s and %s; --verbose shows all\n", "",
			 pp_counted(count - shown, "more extent", "more extents").text);
}

static void print_dump(struct pp_page *page, uint64_t offset, const char *hex)
{
	size_t count = strlen(hex) / 2;

	for (size_t row = 0; row < count; row += DUMP_COLUMNS) {
		char digits[3 * DUMP_COLUMNS + 1] = "", letters[DUMP_COLUMNS + 1] = "";

		for (size_t i = row; i < pp_min(count, row + DUMP_COLUMNS); i++) {
			char pair[] = { hex[2 * i], hex[2 * i + 1], '\0' };
			int byte = (uint8_t)strtol(pair, NULL, 16);

			pp_append(digits, sizeof(digits), " %s", pair);
			letters[i - row] = isprint(byte) ? (char)byte : '.';
		}
		pp_print(page, "%12" PRIx64 " %-*s  |%s|\n", offset + row, 3 * DUMP_COLUMNS, digits,
			 letters);
	}
}

static void print_chain(struct pp_page *page, json_object *at)
{
	pp_print(page, "offset 0x%" PRIx64, pp_get_number(at, "offset"));
	if (!pp_get(at, "segment")) {
		pp_print(page, " is not in the segment table\n");
		return;
	}
	pp_print(page, " -> segment %" PRId64 " -> DMA address %s\n", pp_get_number(at, "segment"),
		 pp_get_text(at, "dma_address"));
	if (pp_get(at, "physical"))
		pp_print(page, "  -> physical %s", pp_get_text(at, "physical"));
	pp_print(page, "  -> ");
	print_place(page, at);
	if (pp_get(at, "bar_offset"))
		pp_print(page, " + 0x%" PRIx64, pp_get_number(at, "bar_offset"));
	pp_print(page, "\n");
}

static void print_offset(struct pp_page *page, json_object *report)
{
	json_object *at = pp_get(report, "at");

	pp_print(page, "\n");
	if (pp_get(report, "segments"))
		print_chain(page, at);
	if (pp_get(at, "bytes"))
		pp_print(page, "The peer reads, by %s:\n", pp_get_text(at, "engine"));
	print_dump(page, pp_get_number(at, "offset"), pp_get_text(at, "bytes"));
}

static void print_table(struct pp_page *page, json_object *report)
{
	pp_print(page, "Table   %s, %s; a NIC could use pages of %s\n",
		 pp_counted(pp_length(pp_get(report, "segments")), "segment", "segments").text,
		 pp_counted(pp_length(pp_get(report, "runs")), "physical extent",
			    "physical extents")
			 .text,
		 pp_size_text(pp_get_number(pp_get(report, "dmabuf"), "page_size")).text);
	print_map(page, report);
	print_runs(page, pp_get(report, "runs"));
}

static void print_process(struct pp_page *page, json_object *report)
{
	json_object *dmabufs = pp_get(report, "dmabufs");

	if (!pp_length(dmabufs)) {
		pp_print(page, "Process %" PRId64 " has no dma-buf fd.\n",
			 pp_get_number(report, "pid"));
		return;
	}
	pp_print_in(page, PP_BOLD, "%6s %10s %10s  exporter\n", "fd", "inode", "size");
	for (size_t i = 0; i < pp_length(dmabufs); i++) {
		json_object *item = pp_item(dmabufs, i);

		pp_print(page, "%6" PRId64 " %10" PRId64 " %10s  %s\n", pp_get_number(item, "fd"),
			 pp_get_number(item, "inode"),
			 pp_size_text(pp_get_number(item, "size")).text,
			 pp_get_text(item, "exporter"));
	}
}

void pp_inspect_text(struct pp_page *page, json_object *report)
{
	json_object *dmabuf = pp_get(report, "dmabuf");

	if (!dmabuf) {
		print_process(page, report);
		return;
	}

	pp_text_machine(page, "", report);
	pp_print(page, "Buffer  %s from %s, inode %" PRId64 ", placement %s\n",
		 pp_size_text(pp_get_number(dmabuf, "size")).text, pp_get_text(dmabuf, "exporter"),
		 pp_get_number(dmabuf, "inode"),
		 pp_get(dmabuf, "placement") ? pp_get_text(dmabuf, "placement") : "unknown");
	if (pp_get(report, "segments"))
		print_table(page, report);
	if (pp_get(report, "at"))
		print_offset(page, report);
	if (pp_length(pp_get(report, "findings")))
		pp_print(page, "\n");
	pp_text_failures(page, pp_get(report, "findings"));
	pp_text_notes(page, "", report);
}
