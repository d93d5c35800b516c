// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "page.h"

static const char *const colour_codes[] = {
	[PP_GREEN] = "32", [PP_RED] = "1;31", [PP_YELLOW] = "33", [PP_BOLD] = "1", [PP_DIM] = "2",
};

/* How many bytes the printable character at @text has; 0 for a control or broken UTF-8. */
static size_t printable_length(const unsigned char *text)
{
	size_t length = (*text >= 0xc2) + (*text >= 0xe0) + (*text >= 0xf0) + 1;

	if (*text < 0x80)
		return *text >= ' ' && *text != 0x7f;
	/* Terminals obey U+0080 to U+009F too. */
	if (*text < 0xc2 || *text > 0xf4 || (*text == 0xc2 && text[1] < 0xa0))
		return 0;
	for (size_t i = 1; i < length; i++)
		if ((text[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

static const char *put_character(struct pp_page *page, const char *text)
{
	size_t length = printable_length((const unsigned char *)text);

	fwrite(length ? text : "?", 1, length ?: 1, page->stream);
	return text + (length ?: 1);
}

static PP_PRINTF(3, 0) void print(struct pp_page *page, enum pp_colour colour, const char *format,
				  va_list args)
{
	bool coloured = page->style.colour && colour != PP_PLAIN;
	const char *newlines = strchr(format, '\0');
	char *text;
	int length = vasprintf(&text, format, args);

	if (length < 0)
		return;
	while (newlines > format && newlines[-1] == '\n')
		newlines--;
	text[length - strlen(newlines)] = '\0';

	if (coloured)
		fprintf(page->stream, "\033[%sm", colour_codes[colour]);
	for (const char *next = text; *next;)
		next = put_character(page, next);
	fprintf(page->stream, "%s%s", coloured ? "\033[0m" : "", newlines);
	free(text);
}

void pp_print(struct pp_page *page, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print(page, PP_PLAIN, format, args);
	va_end(args);
}

void pp_print_in(struct pp_page *page, enum pp_colour colour, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print(page, colour, format, args);
	va_end(args);
}

void pp_print_markup(struct pp_page *page, const char *text)
{
	while (*text) {
		if (strchr("<>&\"'", *text))
			fprintf(page->stream, "&#%d;", *text++);
		else
			text = put_character(page, text);
	}
}
