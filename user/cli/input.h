/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_INPUT_H
#define PP_CLI_INPUT_H

#include "command.h"

struct pp_saved_run {
	const char *file;
	const struct pp_command *command; /* that wrote it */
	json_object *report; /* the caller frees it */
};

/*
 * A journal beside @path stands in for it, unless both are of one run. Returns 0, or a negative
 * errno with a message that names the file. Dies if the output would replace it.
 */
int input_try_load(const struct invocation *call, const char *path, struct pp_saved_run *run);

/* The same, but it dies of any error. */
struct pp_saved_run input_load(const struct invocation *call, const char *path);

#endif
