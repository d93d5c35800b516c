// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "render.h"

static void render_json(struct pp_page *page, const struct pp_report_ops *ops, json_object *report)
{
	int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
		    JSON_C_TO_STRING_NOSLASHESCAPE;

	pp_print_json(page, json_object_to_json_string_ext(report, flags) ?: "");
	pp_print(page, "\n");
}

static void render_text(struct pp_page *page, const struct pp_report_ops *ops, json_object *report)
{
	ops->text(page, report);
}

const char *const pp_format_names[] = {
	[PP_FORMAT_TEXT] = "text",   [PP_FORMAT_JSON] = "json", [PP_FORMAT_KTAP] = "ktap",
	[PP_FORMAT_JUNIT] = "junit", [PP_FORMAT_HTML] = "html", NULL,
};

static pp_format_fn *const renderers[] = {
	[PP_FORMAT_TEXT] = render_text,	   [PP_FORMAT_JSON] = render_json,
	[PP_FORMAT_KTAP] = pp_render_ktap, [PP_FORMAT_JUNIT] = pp_render_junit,
	[PP_FORMAT_HTML] = pp_render_html,
};

char *pp_render(const struct pp_report_ops *ops, json_object *report, enum pp_format format,
		struct pp_style style)
{
	struct pp_page page = { .style = style };
	size_t length, losses = pp_json_losses();
	char *text = NULL;
	bool failed;

	page.stream = open_memstream(&text, &length);
	if (!page.stream)
		return NULL;
	page.style.colour &= format == PP_FORMAT_TEXT;
	/* Only errno tells that a memory stream or json-c's printer has dropped text. */
	errno = 0;
	renderers[format](&page, ops, report);
	failed = errno == ENOMEM || pp_json_losses() != losses;
	if (!fclose(page.stream) && !failed)
		return text;
	free(text);
	return NULL;
}
