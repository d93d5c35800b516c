// SPDX-License-Identifier: MIT
/* Prints faults.rst from the library's table. 'make format' runs it. */
#include <stdio.h>
#include <string.h>

#include "judge/kind.h"

int main(void)
{
	const char *family = "";

	puts(".. Generated from user/lib/judge/kind.c by 'make format'.\n\n"
	     "===========\nFault kinds\n===========\n\n"
	     "Every failure has one of these kinds, and so has a skip where one fits. Their names\n"
	     "never change.");
	for (const struct pp_kind_info *kind = pp_kinds + 1; kind < pp_kinds + PP_KIND_COUNT;
	     kind++) {
		if (strcmp(family, kind->family)) {
			family = kind->family;
			printf("\n%s\n%.*s\n", family, (int)strlen(family), "====================");
		}
		printf("\n``%s``\n  %s\n\n  :Likely cause: %s\n  :Remedy: %s.\n", kind->name,
		       kind->meaning, kind->cause, kind->remedy);
	}
	return 0;
}
