// SPDX-License-Identifier: MIT
/*
 * A finding's ranges over the pages of its dma-buf. One page in 12 GiB would not show to scale,
 * so the pages around the ends of each range are drawn, and the stretches between them folded.
 */
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "html.h"

#define MAX_RANGES 5
/* Both ends of each range and of the dma-buf, each with its two neighbours. */
#define MAX_PAGES ((MAX_RANGES + 1) * 2 * 3)

#define WIDTH 880
#define LEFT 10
#define LANE_HEIGHT 42
#define BAR_HEIGHT 12
#define PAGES_TOP 20
#define PAGES_HEIGHT 20
#define LANES_TOP (PAGES_TOP + PAGES_HEIGHT)
#define FOLD_COLUMNS 2
#define LABEL_WIDTH 8 /* of one character */

struct range {
	const char *class;
	const char *label;
	uint64_t first;
	uint64_t last;
};

struct map {
	uint64_t size; /* 0 if unknown */
	struct range ranges[MAX_RANGES];
	size_t range_count;
	bool has_origin; /* the range after that one is where its bytes were found */
	/* The numbers of those that are drawn, in order, and the column of each. */
	uint64_t pages[MAX_PAGES];
	size_t columns[MAX_PAGES];
	size_t page_count;
	double column_width;
};

static void add_range(struct map *map, const char *class, const char *label, uint64_t first,
		      uint64_t length)
{
	uint64_t last = first + pp_min(pp_max(length, 1) - 1, UINT64_MAX - first);

	map->ranges[map->range_count++] = (struct range){ class, label, first, last };
}

static void add_claim(struct map *map, json_object *finding)
{
	uint64_t length = pp_get_number(finding, "length");
	uint64_t truth = pp_get_number(finding, "true_offset");
	/* Two bars that agree would look like a pass. */
	bool agree = pp_get(finding, "true_offset") && !pp_get(finding, "call") &&
		     (!pp_get(finding, "claimed_offset") ||
		      (uint64_t)pp_get_number(finding, "claimed_offset") == truth);

	if (pp_get(finding, "claimed_offset") && !agree)
		add_range(map, "claimed", "claimed range", pp_get_number(finding, "claimed_offset"),
			  length);
	/* What is claimed past the dma-buf's end has no true place. */
	if (pp_get(finding, "true_offset"))
		add_range(map, agree ? "tested" : "true", agree ? "tested range" : "true range",
			  truth, truth < map->size ? pp_min(length, map->size - truth) : length);
}

static void find_ranges(struct map *map, json_object *finding)
{
	json_object *place = pp_get(finding, "place"), *ranges = pp_get(place, "ranges");
	uint64_t fault = pp_get_number(place, "offset");
	/* Without the ranges, only the first wrong byte has a place. */
	uint64_t length = pp_get_number(pp_item(ranges, 0), "length");

	add_claim(map, finding);
	if (!pp_get(place, "offset"))
		return;
	if (pp_get(place, "displacement")) {
		add_range(map, "origin", "source of the wrong bytes:",
			  fault + pp_get_number(place, "displacement"), length);
		map->has_origin = true;
	}
	add_range(map, "wrong", length ? "wrong bytes at" : "the fault first shows at", fault,
		  length);
	for (size_t i = 1; i < pp_length(ranges) && map->range_count < MAX_RANGES; i++)
		add_range(map, "wrong", "more wrong bytes at",
			  pp_get_number(pp_item(ranges, i), "offset"),
			  pp_get_number(pp_item(ranges, i), "length"));
}

static void add_page(struct map *map, uint64_t page)
{
	size_t at = 0;

	while (at < map->page_count && map->pages[at] < page)
		at++;
	if (at < map->page_count && map->pages[at] == page)
		return;
	memmove(map->pages + at + 1, map->pages + at, (map->page_count++ - at) * sizeof(page));
	map->pages[at] = page;
}

static void add_pages_around(struct map *map, uint64_t offset)
{
	uint64_t page = offset / PP_PAGE;

	if (page)
		add_page(map, page - 1);
	add_page(map, page);
	if (page < UINT64_MAX / PP_PAGE && (page + 1) * PP_PAGE < map->size)
		add_page(map, page + 1);
}

static uint64_t folded_before(const struct map *map, size_t index)
{
	return index ? map->pages[index] - map->pages[index - 1] - 1 : 0;
}

static void lay_out(struct map *map)
{
	size_t column = 0;

	add_pages_around(map, 0);
	if (map->size)
		add_pages_around(map, map->size - 1);
	for (size_t i = 0; i < map->range_count; i++) {
		add_pages_around(map, map->ranges[i].first);
		add_pages_around(map, map->ranges[i].last);
	}
	for (size_t i = 0; i < map->page_count; i++) {
		column += folded_before(map, i) ? FOLD_COLUMNS : 0;
		map->columns[i] = column++;
	}
	map->column_width = (WIDTH - 2.0 * LEFT) / (double)column;
}

/* Of the left edge of a byte in a page that is drawn. */
static double x_of(const struct map *map, uint64_t offset)
{
	size_t i = 0;

	while (i + 1 < map->page_count && map->pages[i] < offset / PP_PAGE)
		i++;
	return LEFT +
	       map->column_width * ((double)map->columns[i] + (double)(offset % PP_PAGE) / PP_PAGE);
}

static void print_fold(struct pp_page *page, const struct map *map, size_t index)
{
	double width = map->column_width * FOLD_COLUMNS;
	uint64_t count = folded_before(map, index);
	char label[32];

	snprintf(label, sizeof(label), "+%" PRIu64 " page%s", count, count > 1 ? "s" : "");
	if ((double)strlen(label) * LABEL_WIDTH > width)
		snprintf(label, sizeof(label), "...");
	pp_print(page, "<text class=\"dim\" x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
		 x_of(map, map->pages[index] * PP_PAGE) - width / 2, LANES_TOP - 6, label);
}

/* Returns whether any lies outside the dma-buf. */
static bool print_pages(struct pp_page *page, const struct map *map)
{
	bool outside = false;
	double free_from = 0;

	for (size_t i = 0; i < map->page_count; i++) {
		uint64_t offset = map->pages[i] * PP_PAGE;
		double x = x_of(map, offset), width;
		char label[24];

		outside = map->size && offset >= map->size;
		if (folded_before(map, i))
			print_fold(page, map, i);
		pp_print(page,
			 "<rect class=\"%s\" x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"/>\n",
			 outside ? "outside" : "page", x, PAGES_TOP, map->column_width,
			 PAGES_HEIGHT);

		width = snprintf(label, sizeof(label), "0x%" PRIx64, offset) * LABEL_WIDTH;
		if (x < free_from || x + width > WIDTH)
			continue;
		pp_print(page, "<text class=\"dim\" x=\"%.1f\" y=\"%d\">%s</text>\n", x,
			 PAGES_TOP - 5, label);
		free_from = x + width + LABEL_WIDTH;
	}
	return outside;
}

static size_t top_of(size_t lane)
{
	return LANES_TOP + lane * LANE_HEIGHT + 6;
}

static void print_range(struct pp_page *page, const struct map *map, size_t lane)
{
	const struct range *range = &map->ranges[lane];
	double x = x_of(map, range->first);
	double width = x_of(map, range->last) + map->column_width / PP_PAGE - x;
	size_t y = top_of(lane);
	char label[128];
	double room;

	snprintf(label, sizeof(label), "%s 0x%" PRIx64, range->label, range->first);
	if (range->last > range->first)
		pp_append(label, sizeof(label), " to 0x%" PRIx64 " (%s)", range->last,
			  pp_size_text(range->last - range->first + 1).text);
	room = WIDTH - (double)strlen(label) * LABEL_WIDTH;

	pp_print(page, "<g class=\"%s\"><rect class=\"range\" x=\"%.1f\" y=\"%zu\" ", range->class,
		 x, y);
	pp_print(page, "width=\"%.1f\" height=\"%d\"/>", width < 3 ? 3 : width, BAR_HEIGHT);
	if (x < room)
		pp_print(page, "<text x=\"%.1f\"", x + 5);
	else
		pp_print(page, "<text x=\"%d\" text-anchor=\"end\"", WIDTH - LEFT);
	pp_print(page, " y=\"%zu\">%s</text></g>\n", y + 25, label);
}

/* From the start of the origin's bar to that of the next. */
static void print_arrow(struct pp_page *page, const struct map *map)
{
	size_t lane = 0, top, bottom;
	double from, to;

	while (strcmp(map->ranges[lane].class, "origin") != 0)
		lane++;
	from = x_of(map, map->ranges[lane].first) + 1;
	to = x_of(map, map->ranges[lane + 1].first) + 1;
	top = top_of(lane) + BAR_HEIGHT;
	bottom = top_of(lane + 1);
	pp_print(page, "<g class=\"arrow origin\"><path class=\"link\" d=\"M%.1f %zuV%zuH%.1fV%zu",
		 from, top, bottom - 9, to, bottom);
	pp_print(page, "m-4 -5l4 5l4 -5\"/></g>\n");
}

void pp_html_page_map(struct pp_page *page, json_object *finding)
{
	struct map map = { .size = pp_get_number(finding, "dmabuf_size") };
	bool outside;

	find_ranges(&map, finding);
	if (!map.range_count)
		return;
	lay_out(&map);

	pp_print(page, "<figure class=\"wide\"><svg class=\"map\" viewBox=\"0 0 %d %zu\">\n", WIDTH,
		 LANES_TOP + map.range_count * LANE_HEIGHT + 2);
	outside = print_pages(page, &map);
	if (map.has_origin)
		print_arrow(page, &map);
	for (size_t i = 0; i < map.range_count; i++)
		print_range(page, &map, i);
	pp_print(page, "</svg><figcaption>Each box is a 4 KiB page of the dma-buf");
	if (map.size)
		pp_print(page, ", which is %s", pp_size_text(map.size).text);
	pp_print(page, ".%s</figcaption></figure>\n",
		 outside ? " Dashed ones lie past its end." : "");
}
