// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "render.h"

static void render_json(struct pp_page *page, json_object *report)
{
	int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
		    JSON_C_TO_STRING_NOSLASHESCAPE;

	pp_print_json(page, json_object_to_json_string_ext(report, flags) ?: "");
	pp_print(page, "\n");
}

static const struct {
	const char *command;
	void (*render)(struct pp_page *page, json_object *report);
} text_renderers[] = {
	{ "bench", pp_render_bench_text },     { "check", pp_render_check_text },
	{ "diff", pp_render_diff_text },       { "doctor", pp_render_doctor_text },
	{ "inspect", pp_render_inspect_text }, { "trace", pp_render_trace_text },
};

bool pp_can_render(json_object *report)
{
	for (size_t i = 0; i < ARRAY_SIZE(text_renderers); i++)
		if (pp_text_is(report, "command", text_renderers[i].command))
			return true;
	return false;
}

void pp_render_text(struct pp_page *page, json_object *report)
{
	for (size_t i = 0; i < ARRAY_SIZE(text_renderers); i++)
		if (pp_text_is(report, "command", text_renderers[i].command))
			text_renderers[i].render(page, report);
}

const char *const pp_format_names[] = {
	[PP_FORMAT_TEXT] = "text",   [PP_FORMAT_JSON] = "json", [PP_FORMAT_KTAP] = "ktap",
	[PP_FORMAT_JUNIT] = "junit", [PP_FORMAT_HTML] = "html", NULL,
};

static void (*const renderers[])(struct pp_page *page, json_object *report) = {
	[PP_FORMAT_TEXT] = pp_render_text, [PP_FORMAT_JSON] = render_json,
	[PP_FORMAT_KTAP] = pp_render_ktap, [PP_FORMAT_JUNIT] = pp_render_junit,
	[PP_FORMAT_HTML] = pp_render_html,
};

char *pp_render(json_object *report, enum pp_format format, struct pp_style style)
{
	struct pp_page page = { .style = style };
	char *text = NULL;
	size_t length;
	bool failed;

	page.stream = open_memstream(&text, &length);
	if (!page.stream)
		return NULL;
	page.style.colour &= format == PP_FORMAT_TEXT;
	renderers[format](&page, report);
	failed = ferror(page.stream);
	if (!fclose(page.stream) && !failed)
		return text;
	free(text);
	return NULL;
}
