/* SPDX-License-Identifier: MIT */
/* The parts that every report has as text. Each line starts with @prefix. */
#ifndef PP_TEXT_H
#define PP_TEXT_H

#include "report.h"

void pp_text_machine(struct pp_page *page, const char *prefix, json_object *report);
void pp_text_notes(struct pp_page *page, const char *prefix, json_object *report);

/* Its memory, size and pointer, as far as they are known, with no newline. */
void pp_text_allocation(struct pp_page *page, const char *prefix, json_object *item);

/* The call and the process that a finding arose in. Nothing, if it names no call. */
void pp_text_origin(struct pp_page *page, const char *prefix, json_object *finding);

/* A result's or finding's reason, details and remedy, and any evidence. */
void pp_text_explanation(struct pp_page *page, const char *prefix, json_object *item);

/* Call @print with an array for each value of @key among the @items that have @outcome. */
void pp_text_groups(struct pp_page *page, json_object *items, enum pp_outcome outcome,
		    const char *key, void (*print)(struct pp_page *page, json_object *group));

/* Those of @items that failed, in full and kind by kind. */
void pp_text_failures(struct pp_page *page, json_object *items);

/* As "3 passed, 0 failed, 1 skipped", with no newline. */
struct pp_totals_text {
	char text[192];
};

struct pp_totals_text pp_totals_text(struct pp_totals totals);

#endif
