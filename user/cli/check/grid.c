// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "grid.h"

/* A verdict on the whole run has no row. */
static size_t next_case(json_object *results, size_t from, size_t limit)
{
	while (from < limit && !pp_get_number(pp_item(results, from), "size"))
		from++;
	return from;
}

/* The next cases, from @from on, that agree on @keys. */
static bool take(struct pp_stretch *stretch, size_t from, size_t limit, const char *const *keys)
{
	json_object *results = stretch->results;
	size_t next = next_case(results, from, limit);

	stretch->first = next;
	while (next < limit &&
	       pp_same_values(pp_item(results, stretch->first), pp_item(results, next), keys))
		next = next_case(results, next + 1, limit);
	stretch->end = next;
	return stretch->first < limit;
}

bool pp_grid_next_table(struct pp_stretch *table)
{
	static const char *const keys[] = { "device", "peer", NULL };

	return take(table, table->end, pp_length(table->results), keys);
}

bool pp_grid_next_row(const struct pp_stretch *table, struct pp_stretch *row)
{
	static const char *const keys[] = { "memory", "style", "size", "part", "isolated", NULL };

	return take(row, row->end ?: table->first, table->end, keys);
}

bool pp_grid_is_alone(const struct pp_stretch *table)
{
	size_t count = pp_length(table->results);

	return table->first == next_case(table->results, 0, count) && table->end == count;
}

struct pp_grid_row pp_grid_row(json_object *result)
{
	struct pp_grid_row row = {
		.size = pp_size_text(pp_get_number(result, "size")),
		.dmabuf_size = { "-" },
		.offset = { "-" },
	};
	uint64_t offset = pp_get_number(result, "true_offset");

	snprintf(row.name, sizeof(row.name), "%s/%s", pp_get_text(result, "memory"),
		 pp_get_text(result, "style"));
	if (pp_get_flag(result, "isolated"))
		pp_append(row.name, sizeof(row.name), ", alone");
	if (pp_get(result, "part"))
		pp_append(row.name, sizeof(row.name), ", part %" PRId64,
			  pp_get_number(result, "part"));
	if (pp_get(result, "true_offset")) {
		row.dmabuf_size = pp_size_text(pp_get_number(result, "dmabuf_size"));
		snprintf(row.offset.text, sizeof(row.offset.text), "0x%" PRIx64,
			 offset - pp_get_number(result, "offset") +
				 pp_get_number(result, "part_start"));
	}
	return row;
}

struct pp_grid_cell pp_grid_cell(const struct pp_stretch *row, const char *attach)
{
	struct pp_grid_cell cell = {};

	for (size_t i = row->first; i < row->end; i++) {
		json_object *result = pp_item(row->results, i);

		if (!pp_text_is(result, "attach", attach) || !pp_get(result, "direction"))
			continue;
		if (!cell.totals.failed)
			cell.first_failure = i;
		if (!cell.totals.skipped)
			cell.first_skip = i;
		pp_totals_add(&cell.totals, result);
		if (!pp_text_is(result, "verdict", "pass"))
			continue;
		if (cell.placement && !pp_text_is(result, "placement", cell.placement))
			cell.placement = "mixed";
		else
			cell.placement = pp_get_text(result, "placement");
	}
	return cell;
}
