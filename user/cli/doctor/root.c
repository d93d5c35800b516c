// SPDX-License-Identifier: MIT
/* Reading under the directory that stands for "/". */
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/sysfs.h"
#include "read.h"

static PP_PRINTF(3, 0) void under_root(const struct pp_machine *facts, char full_path[PATH_MAX],
				       const char *path, va_list args)
{
	int length = snprintf(full_path, PATH_MAX, "%.*s", PATH_MAX / 2, facts->root);

	vsnprintf(full_path + length, PATH_MAX - length, path, args);
}

size_t pp_find(const struct pp_machine *facts, glob_t *found, const char *path, ...)
{
	char pattern[PATH_MAX];
	va_list args;

	va_start(args, path);
	under_root(facts, pattern, path, args);
	va_end(args);
	*found = (glob_t){};
	return glob(pattern, GLOB_BRACE, NULL, found) ? 0 : found->gl_pathc;
}

bool pp_exists(const struct pp_machine *facts, const char *path, ...)
{
	char pattern[PATH_MAX];
	glob_t found = {};
	va_list args;
	bool exists;

	va_start(args, path);
	under_root(facts, pattern, path, args);
	va_end(args);
	exists = !glob(pattern, 0, NULL, &found);
	globfree(&found);
	return exists;
}

struct pp_text pp_read_word(const struct pp_machine *facts, const char *path, ...)
{
	char full_path[PATH_MAX];
	struct pp_text word;
	va_list args;

	va_start(args, path);
	under_root(facts, full_path, path, args);
	va_end(args);
	pp_read_line(word.text, sizeof(word.text), "%s", full_path);
	return word;
}
