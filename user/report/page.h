/* SPDX-License-Identifier: MIT */
/* Text on its way to a terminal or a file, kept free of what either would misread. */
#ifndef PP_PAGE_H
#define PP_PAGE_H

#include <stdio.h>

#include "base/util.h"

enum pp_colour {
	PP_PLAIN,
	PP_GREEN,
	PP_RED,
	PP_YELLOW,
	PP_BOLD,
	PP_DIM,
};

struct pp_style {
	bool colour;
	bool verbose;
};

struct pp_page {
	FILE *stream;
	struct pp_style style;
	bool markup; /* print everything as pp_print_markup() does */
};

/*
 * As printf(), but names and messages stay text: control characters are shown as '?',
 * except for newlines at the end of @format.
 */
PP_PRINTF(3, 4)
void pp_print_in(struct pp_page *page, enum pp_colour colour, const char *format, ...);
#define pp_print(page, ...) pp_print_in(page, PP_PLAIN, __VA_ARGS__)

/* Go on from @column to the end of a paragraph. Its further lines start at @indent. */
void pp_print_wrapped(struct pp_page *page, size_t column, int indent, size_t width,
		      const char *text);

/* For XML and HTML, in content or in an attribute's double quotes. */
void pp_print_markup(struct pp_page *page, const char *text);
/* An HTML id that stands for @name, and needs no escaping in a link. */
void pp_print_anchor(struct pp_page *page, const char *name);

/* What json-c wrote, as valid UTF-8 with every control escaped. */
void pp_print_json(struct pp_page *page, const char *json);

#endif
