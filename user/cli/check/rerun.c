// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/sweep.h"
#include "rerun.h"

#define PLAIN "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+,./:@-"
#define COMMAND_SIZE 8192

static char kept[RERUN_RUN + 1][COMMAND_SIZE];

static void add_option(char command[COMMAND_SIZE], const char *option, const char *value)
{
	const char *quote = value && value[strspn(value, PLAIN)] ? "'" : "";

	pp_append(command, COMMAND_SIZE, " --%s%s%s", option, value ? " " : "", quote);
	for (; value && *value; value++)
		pp_append(command, COMMAND_SIZE, *value == '\'' ? "'\\%c'" : "%c", *value);
	pp_append(command, COMMAND_SIZE, "%s", quote);
}

void rerun_keep(enum rerun_scope scope, const char *option, const char *value)
{
	add_option(kept[scope], option, value);
}

void rerun_describe(json_object *report)
{
	json_object *rerun = pp_put_object(report, "rerun");
	char command[3 * COMMAND_SIZE];

	snprintf(command, sizeof(command), "%speerprobe check%s",
		 !geteuid() && getenv("SUDO_UID") ? "sudo " : "", kept[RERUN_CASE]);
	pp_put_text(rerun, "start", command);
	pp_append(command, sizeof(command), "%s --seed %" PRId64, kept[RERUN_RUN],
		  pp_get_number(report, "seed"));
	pp_put_text(rerun, "run", command);
}

void rerun_put(json_object *report, json_object *result, const char *name, int64_t seed)
{
	json_object *rerun = pp_get(report, "rerun");
	char command[COMMAND_SIZE];

	if (!name) {
		pp_put_shared(result, "rerun", pp_get(rerun, "run"));
		return;
	}
	snprintf(command, sizeof(command), "%s --seed %" PRId64, pp_get_text(rerun, "start"), seed);
	/* A piece of a sweep is tested with all the others held. */
	if (!pp_glob_fits(PP_SWEEP, name))
		add_option(command, "case", name);
	pp_put_text(result, "rerun", command);
}
