// SPDX-License-Identifier: MIT
#include "grid.h"
#include "links.h"
#include "pairs.h"
#include "report.h"
#include "report/html.h"

static void print_cell(struct pp_page *page, const struct pp_stretch *row, const char *column)
{
	struct pp_grid_cell cell = pp_grid_cell(row, column);

	if (cell.totals.failed) {
		json_object *failure = pp_item(row->results, cell.first_failure);

		pp_print(page, "<td class=\"cell fail\"><a href=\"#");
		pp_print_anchor(page, pp_get_text(failure, "name"));
		pp_print(page, "\" title=\"");
		pp_print_markup(page, pp_get_text(failure, "kind"));
		pp_print(page, "\">%zu FAIL</a></td>\n", cell.totals.failed);
	} else if (cell.totals.xfailed) {
		pp_html_element(page, "td class=\"cell skip\"", "%zu xfail", cell.totals.xfailed);
	} else if (cell.totals.passed) {
		pp_html_element(page, "td class=\"cell pass\"", "%zu ok %s", cell.totals.passed,
				cell.placement);
	} else if (cell.totals.skipped) {
		pp_print(page, "<td class=\"cell skip\" title=\"");
		pp_print_markup(page,
				pp_get_text(pp_item(row->results, cell.first_skip), "reason"));
		pp_print(page, "\">skip</td>\n");
	} else {
		pp_html_element(page, "td class=\"cell dim\"", "-");
	}
}

static void print_row(struct pp_page *page, const struct pp_stretch *row)
{
	struct pp_grid_row head = pp_grid_row(pp_item(row->results, row->first));

	pp_print(page, "<tr>");
	pp_html_element(page, "th scope=\"row\"", "%s", head.name);
	pp_print(page, "<td>%s</td><td>%s</td><td>%s</td>\n", head.size.text, head.dmabuf_size.text,
		 head.offset.text);
	for (const char *const *column = pp_grid_columns(row); *column; column++)
		print_cell(page, row, *column);
	pp_print(page, "</tr>\n");
}

void pp_check_matrix(struct pp_page *page, json_object *report)
{
	json_object *results = pp_get(report, "sweep") ? NULL : pp_get(report, "results");

	for (struct pp_stretch table = { results }; pp_grid_next_table(&table);) {
		pp_print(page, "<div class=\"wide\"><table class=\"matrix\">");
		pp_html_element(page, "caption", "%s", pp_grid_caption(&table).text);
		pp_print(page, "<thead><tr><th>memory</th><th>size</th><th>dma-buf</th>%s",
			 "<th>offset</th>");
		for (const char *const *column = pp_grid_columns(&table); *column; column++)
			pp_html_element(page, "th class=\"cell\"", "%s", *column);
		pp_print(page, "</tr></thead><tbody>\n");
		for (struct pp_stretch row = { results }; pp_grid_next_row(&table, &row);)
			print_row(page, &row);
		pp_print(page, "</tbody></table></div>\n");
	}
	if (pp_length(pp_get(report, "pairs")))
		pp_html_as_text(page, "panel wide", report, pp_pairs_print);
	if (!pp_length(pp_get(report, "links")))
		return;
	pp_print(page, "<details><summary>PCIe links</summary>");
	pp_html_as_text(page, "panel wide", report, links_print);
	pp_print(page, "</details>\n");
}
