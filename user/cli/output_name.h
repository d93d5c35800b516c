/* SPDX-License-Identifier: MIT */
/* What the name after -o says. */
#ifndef PP_CLI_OUTPUT_NAME_H
#define PP_CLI_OUTPUT_NAME_H

#include <limits.h>

#include "report/render.h"

#define FORMAT_NOT_GIVEN ((enum pp_format)(-1))

/* By the extension, or else FORMAT_NOT_GIVEN. */
enum pp_format output_name_format(const char *name);

/* Fill in %h, %p, %r and %%. Dies on a mistake. */
void output_name_expand(const char *pattern, char path[PATH_MAX]);

#endif
