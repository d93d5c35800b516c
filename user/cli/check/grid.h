/* SPDX-License-Identifier: MIT */
/* A check's results as people see them: a table for each route, a row for each allocation. */
#ifndef PP_GRID_H
#define PP_GRID_H

#include "base/parse.h"
#include "report/report.h"

/* The results from @first up to @end. */
struct pp_stretch {
	json_object *results;
	size_t first;
	size_t end;
};

struct pp_grid_row {
	char name[64];
	struct pp_text size;
	struct pp_text dmabuf_size;
	struct pp_text offset;
};

struct pp_grid_cell {
	struct pp_totals totals;
	/* Of the passes, or "mixed". Borrowed from the results. */
	const char *placement;
	size_t first_failure;
	size_t first_skip;
};

/* Start with a stretch that has only .results. Each returns false after the last. */
bool pp_grid_next_table(struct pp_stretch *table);
bool pp_grid_next_row(const struct pp_stretch *table, struct pp_stretch *row);

/* Whether it is the only table. */
bool pp_grid_is_alone(const struct pp_stretch *table);

/* Do its columns say how the module attached, beside a device that attached by itself? */
bool pp_grid_is_of_second_attachment(const struct pp_stretch *table);

struct pp_grid_caption {
	char text[256];
};

struct pp_grid_caption pp_grid_caption(const struct pp_stretch *table);

/* The headings of a table's cells, which end with NULL. */
const char *const *pp_grid_columns(const struct pp_stretch *table);

struct pp_grid_row pp_grid_row(json_object *result);
struct pp_grid_cell pp_grid_cell(const struct pp_stretch *row, const char *column);

#endif
