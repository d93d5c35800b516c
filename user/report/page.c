// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "page.h"

static const char *const colour_codes[] = {
	[PP_GREEN] = "32", [PP_RED] = "1;31", [PP_YELLOW] = "33", [PP_BOLD] = "1", [PP_DIM] = "2",
};

#define BROKEN 0xfffd

/* What a terminal obeys, what breaks or reorders a line, and what XML forbids. */
static const struct {
	uint32_t first;
	uint32_t last;
} controls[] = {
	{ 0, 0x1f }, { 0x7f, 0x9f }, { 0x2028, 0x202e }, { 0x2066, 0x2069 }, { BROKEN, 0xffff },
};

static bool is_control(uint32_t code)
{
	for (size_t i = 0; i < ARRAY_SIZE(controls); i++)
		if (code >= controls[i].first && code <= controls[i].last)
			return true;
	return false;
}

/* The length of the UTF-8 character at @text. A byte that starts none is BROKEN. */
static size_t decode(const char *text, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint8_t lead = *text;
	size_t length = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0) + 1, i;

	*code = length > 1 ? lead & 0x7f >> length : lead;
	for (i = 1; i < length && (text[i] & 0xc0) == 0x80; i++)
		*code = *code << 6 | (text[i] & 0x3f);
	if (i == length && (lead & 0xc0) != 0x80 && lead < 0xf8 && *code >= least[length] &&
	    *code <= 0x10ffff && (*code < 0xd800 || *code > 0xdfff))
		return length;
	*code = BROKEN;
	return 1;
}

static void put_text(struct pp_page *page, const char *text, bool markup)
{
	/* A stream that is out of memory would ask for more at each character. */
	for (bool written = true; written && *text;) {
		uint32_t code;
		size_t length = decode(text, &code);

		if (markup && strchr("<>&\"'", *text))
			written = fprintf(page->stream, "&#%d;", *text) > 0;
		else
			written = fwrite(is_control(code) ? "???" : text, length, 1, page->stream);
		text += length;
	}
}

void pp_print_in(struct pp_page *page, enum pp_colour colour, const char *format, ...)
{
	bool coloured = page->style.colour && colour != PP_PLAIN;
	const char *newlines = strchr(format, '\0');
	char line[LINE_MAX], *text = line;
	va_list args;
	int length;

	/* On the stack if it fits, so that "out of memory" can be said. */
	va_start(args, format);
	length = vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (length >= LINE_MAX) {
		va_start(args, format);
		length = vasprintf(&text, format, args);
		va_end(args);
	}
	if (length < 0)
		return;
	while (newlines > format && newlines[-1] == '\n')
		newlines--;
	text[length - strlen(newlines)] = '\0';

	if (coloured)
		fprintf(page->stream, "\033[%sm", colour_codes[colour]);
	put_text(page, text, page->markup);
	fprintf(page->stream, "%s%s", coloured ? "\033[0m" : "", newlines);
	if (text != line)
		free(text);
}

/* A quoted command is one word, so that it can be copied. */
static size_t word_length(const char *text)
{
	const char *end = *text == '\'' ? strchr(text + 1, '\'') ?: text : text;

	return strchrnul(end, ' ') - text;
}

void pp_print_wrapped(struct pp_page *page, size_t column, int indent, size_t width,
		      const char *text)
{
	for (bool first = true; *text; first = false) {
		size_t length = word_length(text);

		if (!first && column + 1 + length > width) {
			pp_print(page, "\n");
			pp_print(page, "%*s", indent, "");
			column = indent;
		} else if (!first) {
			pp_print(page, " ");
			column++;
		}
		pp_print(page, "%.*s", (int)length, text);
		column += length;
		text += length + (text[length] == ' ');
	}
	pp_print(page, "\n");
}

void pp_print_markup(struct pp_page *page, const char *text)
{
	put_text(page, text, true);
}

void pp_print_anchor(struct pp_page *page, const char *name)
{
	fputs("case-", page->stream);
	for (; *name; name++)
		fprintf(page->stream,
			isalnum((uint8_t)*name) || strchr("/+-@", *name) ? "%c" : "_%02x",
			(uint8_t)*name);
}

void pp_print_json(struct pp_page *page, const char *json)
{
	while (*json) {
		const char *plain = json;
		uint32_t code;
		size_t length;

		/* json-c has escaped the controls of ASCII, but for DEL. */
		while (*json && (uint8_t)*json < 0x7f)
			json++;
		fwrite(plain, 1, json - plain, page->stream);
		if (!*json)
			break;
		length = decode(json, &code);
		if (is_control(code))
			fprintf(page->stream, "\\u%04" PRIx32, code);
		else
			fwrite(json, 1, length, page->stream);
		json += length;
	}
}
