// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "grid.h"
#include "harness/way.h"
#include "peer/import.h"

/* A verdict on the whole run has no row. */
static size_t next_case(json_object *results, size_t from, size_t limit)
{
	while (from < limit && !pp_get_number(pp_item(results, from), "size"))
		from++;
	return from;
}

/* A way such as "pool-zero" is in the column "pool". Old reports have only the attach mode. */
static bool is_in_column(json_object *result, const char *column)
{
	const char *way = pp_get_text(result, pp_get(result, "way") ? "way" : "attach");

	return strcspn(way, "-") == strlen(column) && !strncmp(way, column, strlen(column));
}

static const char *const *columns_of(json_object *result)
{
	static const char *const of_a_gpu[] = { "import", NULL };
	static const char *const *const sets[] = { pp_extent_names + PP_EXTENT_EXACT, of_a_gpu };

	for (size_t i = 0; i < ARRAY_SIZE(sets); i++)
		for (const char *const *column = sets[i]; *column; column++)
			if (is_in_column(result, *column))
				return sets[i];
	return pp_attach_names;
}

const char *const *pp_grid_columns(const struct pp_stretch *table)
{
	return columns_of(pp_item(table->results, table->first));
}

static bool belong_together(json_object *a, json_object *b, const char *const *keys)
{
	/* A case that takes no way, such as "cycles", stays with those before it. */
	return pp_same_values(a, b, keys) &&
	       (!pp_get(b, "direction") || columns_of(a) == columns_of(b));
}

/* The next cases, from @from on, that agree on @keys. */
static bool take(struct pp_stretch *stretch, size_t from, size_t limit, const char *const *keys)
{
	json_object *results = stretch->results;
	size_t next = next_case(results, from, limit);

	stretch->first = next;
	while (next < limit &&
	       belong_together(pp_item(results, stretch->first), pp_item(results, next), keys))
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
	static const char *const keys[] = { "memory",	"style",	"size", "part",
					    "isolated", "pools_forced", NULL };

	return take(row, row->end ?: table->first, table->end, keys);
}

bool pp_grid_is_alone(const struct pp_stretch *table)
{
	size_t count = pp_length(table->results);

	return table->first == next_case(table->results, 0, count) && table->end == count;
}

bool pp_grid_is_of_second_attachment(const struct pp_stretch *table)
{
	return pp_get(pp_item(table->results, table->first), "table_attach") &&
	       pp_grid_columns(table) == pp_attach_names;
}

struct pp_grid_caption pp_grid_caption(const struct pp_stretch *table)
{
	json_object *first = pp_item(table->results, table->first);
	struct pp_grid_caption caption;

	snprintf(caption.text, sizeof(caption.text), "%s and %s, by %s%s",
		 pp_get(first, "device") ? pp_get_text(first, "device") : "no GPU",
		 pp_get_text(first, "peer"), pp_get_text(first, "engine"),
		 pp_grid_is_of_second_attachment(table) ?
			 " (the columns say how the module attached to audit the table)" :
			 "");
	return caption;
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
	if (pp_get_flag(result, "pools_forced"))
		pp_append(row.name, sizeof(row.name), ", forced");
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

struct pp_grid_cell pp_grid_cell(const struct pp_stretch *row, const char *column)
{
	struct pp_grid_cell cell = {};

	for (size_t i = row->first; i < row->end; i++) {
		json_object *result = pp_item(row->results, i);

		if (!is_in_column(result, column) || !pp_get(result, "direction"))
			continue;
		if (!cell.totals.failed)
			cell.first_failure = i;
		if (!cell.totals.skipped)
			cell.first_skip = i;
		pp_totals_add(&cell.totals, result);
		if (!pp_text_is(result, "verdict", "pass"))
			continue;
		if (cell.placement && strcmp(pp_get_text(result, "placement"), cell.placement) != 0)
			cell.placement = "mixed";
		else
			cell.placement = pp_get_text(result, "placement");
	}
	return cell;
}
