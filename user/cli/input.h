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
 * A journal beside @path stands in for it, unless that is older. Dies if it is no valid report, or
 * if the output would replace it.
 */
struct pp_saved_run input_load(const struct invocation *call, const char *path);

#endif
