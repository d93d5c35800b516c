/* SPDX-License-Identifier: MIT */
#ifndef PP_RENDER_H
#define PP_RENDER_H

#include "page.h"
#include "report.h"

enum pp_format {
	PP_FORMAT_TEXT,
	PP_FORMAT_JSON,
	PP_FORMAT_KTAP,
	PP_FORMAT_JUNIT,
	PP_FORMAT_HTML,
};

/* NULL-terminated. */
extern const char *const pp_format_names[];

/* The whole report as a string that the caller frees, or NULL if out of memory. */
char *pp_render(json_object *report, enum pp_format format, struct pp_style style);

/* Whether this release knows the report's subcommand. */
bool pp_can_render(json_object *report);

void pp_render_text(struct pp_page *page, json_object *report);
void pp_render_bench_text(struct pp_page *page, json_object *report);
void pp_render_check_text(struct pp_page *page, json_object *report);
void pp_render_diff_text(struct pp_page *page, json_object *report);
void pp_render_doctor_text(struct pp_page *page, json_object *report);
void pp_render_trace_text(struct pp_page *page, json_object *report);
void pp_render_inspect_text(struct pp_page *page, json_object *report);
void pp_render_ktap(struct pp_page *page, json_object *report);
void pp_render_junit(struct pp_page *page, json_object *report);
void pp_render_html(struct pp_page *page, json_object *report);

#endif
