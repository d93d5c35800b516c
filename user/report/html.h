/* SPDX-License-Identifier: MIT */
/* The parts of the HTML page. It has no script, and refers to nothing outside itself. */
#ifndef PP_HTML_H
#define PP_HTML_H

#include "json.h"
#include "page.h"

/* <@tag>, the text with its markup escaped, and the end tag. @tag may have attributes. */
PP_PRINTF(3, 4)
void pp_html_element(struct pp_page *page, const char *tag, const char *format, ...);

/* html_matrix.c */
void pp_html_matrix(struct pp_page *page, json_object *results);

/* html_map.c: nothing, for a finding that has no place. */
void pp_html_page_map(struct pp_page *page, json_object *finding);

/* html_plot.c */
void pp_html_plots(struct pp_page *page, json_object *report);

#endif
