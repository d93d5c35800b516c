/* SPDX-License-Identifier: MIT */
/* The parts of the HTML page. It has no script, and refers to nothing outside itself. */
#ifndef PP_HTML_H
#define PP_HTML_H

#include "json.h"
#include "page.h"

/* <@tag>, the text with its markup escaped, and the end tag. @tag may have attributes. */
PP_PRINTF(3, 4)
void pp_html_element(struct pp_page *page, const char *tag, const char *format, ...);

/* A drawing of the finding's ranges over its dma-buf. Nothing, if it has no place. */
void pp_html_page_map(struct pp_page *page, json_object *finding);

/* Each failure and skip among @cases. */
void pp_html_findings(struct pp_page *page, json_object *cases);

/* What @print would write as text, in a block of this class. */
void pp_html_as_text(struct pp_page *page, const char *class, json_object *item,
		     void (*print)(struct pp_page *page, json_object *item));

#endif
