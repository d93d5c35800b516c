// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "selection.h"

#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

struct pp_case_name pp_case_parent(const char *name)
{
	static const char *const marks[] = { "/part", "@alone", "@pools" };
	struct pp_case_name parent;

	snprintf(parent.text, sizeof(parent.text), "%s", name);
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		char *start = strstr(parent.text, marks[i]), *end;

		if (!start)
			continue;
		end = start + strlen(marks[i]);
		end += strspn(end, "0123456789");
		memmove(start, end, strlen(end) + 1);
	}
	return parent;
}

int pp_selection_add(struct pp_selection *selection, const char *glob)
{
	struct pp_case_name trimmed, *globs;
	size_t length;

	glob += strspn(glob, " \t");
	for (length = strlen(glob); length && isspace((unsigned char)glob[length - 1]);)
		length--;
	if (!length || length >= sizeof(trimmed.text))
		return pp_fail(-EINVAL, "'%.60s' cannot be a case's name; --list shows the names",
			       glob);
	globs = reallocarray(selection->globs, selection->count + 1, sizeof(*globs));
	if (!globs)
		return pp_no_memory();
	snprintf(trimmed.text, length + 1, "%s", glob);
	globs[selection->count++] = pp_case_parent(trimmed.text);
	selection->globs = globs;
	return 0;
}

bool pp_glob_fits(const char *glob, const char *name)
{
	return !fnmatch(glob, name, FNM_CASEFOLD | FNM_LEADING_DIR);
}

bool pp_selection_has(const struct pp_selection *selection, const char *name)
{
	struct pp_case_name parent = pp_case_parent(name);

	for (size_t i = 0; i < selection->count; i++)
		if (pp_glob_fits(selection->globs[i].text, parent.text))
			return true;
	return !selection->count;
}

/* Saved reports give their seeds, so this must never change. */
uint64_t pp_data_key(uint64_t seed, const char *name)
{
	uint64_t key = FNV_BASIS ^ seed * GOLDEN_RATIO;

	for (; *name; name++)
		key = (key ^ (uint8_t)*name) * FNV_PRIME;
	key = (key ^ key >> 32) * GOLDEN_RATIO;
	return key ^ key >> 32;
}
