/* SPDX-License-Identifier: MIT */
/* Choosing cases by name. */
#ifndef PP_SELECTION_H
#define PP_SELECTION_H

#include "base/util.h"

#define PP_CASE_NAME_SIZE 224

struct pp_case_name {
	char text[PP_CASE_NAME_SIZE];
};

/* With no globs, every case is chosen. */
struct pp_selection {
	struct pp_case_name *globs; /* last as long as the process */
	size_t count;
};

/* Returns 0, or a negative errno with a message. */
int pp_selection_add(struct pp_selection *selection, const char *glob);
bool pp_selection_has(const struct pp_selection *selection, const char *name);

/* The name by which a case is listed: without what is known only once it has been allocated. */
struct pp_case_name pp_case_parent(const char *name);

/* A '*' also stands for slashes, and a glob that fits the start of a name up to a slash fits. */
bool pp_glob_fits(const char *glob, const char *name);

/* The number from which the data of a case, or of an allocation, is made. */
uint64_t pp_data_key(uint64_t seed, const char *name);

#endif
