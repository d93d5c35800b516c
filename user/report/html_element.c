// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "html.h"

void pp_html_element(struct pp_page *page, const char *tag, const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		return;
	pp_print(page, "<%s>", tag);
	pp_print_markup(page, text);
	pp_print(page, "</%.*s>\n", (int)strcspn(tag, " "), tag);
	free(text);
}

/* What the text format has for this part, so that the two never disagree. */
void pp_html_as_text(struct pp_page *page, const char *class, json_object *item,
		     void (*print)(struct pp_page *page, json_object *item))
{
	struct pp_page inner = { page->stream, { .verbose = true }, .markup = true };

	pp_print(page, "<pre class=\"%s\">", class);
	print(&inner, item);
	pp_print(page, "</pre>\n");
}
