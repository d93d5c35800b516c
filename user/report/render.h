/* SPDX-License-Identifier: MIT */
#ifndef PP_RENDER_H
#define PP_RENDER_H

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
char *pp_render(const struct pp_report_ops *ops, json_object *report, enum pp_format format,
		struct pp_style style);

typedef void pp_format_fn(struct pp_page *page, const struct pp_report_ops *ops,
			  json_object *report);
pp_format_fn pp_render_ktap, pp_render_junit, pp_render_html;

#endif
