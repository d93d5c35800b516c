/* SPDX-License-Identifier: MIT */
/* The parts that every report has as text. Each line starts with @prefix. */
#ifndef PP_TEXT_H
#define PP_TEXT_H

#include "json.h"
#include "page.h"

void pp_text_machine(struct pp_page *page, const char *prefix, json_object *report);
void pp_text_notes(struct pp_page *page, const char *prefix, json_object *report);

/* A result's or finding's reason, details and remedy. */
void pp_text_explanation(struct pp_page *page, const char *prefix, json_object *item);

/* A failure in full: its kind and allocation, then the explanation. */
void pp_text_failure(struct pp_page *page, json_object *item);

#endif
