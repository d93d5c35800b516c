/* SPDX-License-Identifier: MIT */
/* Where and how a report goes. */
#ifndef PP_CLI_OUTPUT_H
#define PP_CLI_OUTPUT_H

#include "output_name.h"

#define MAX_OUTPUTS 16

struct output_target {
	const char *name; /* as it was typed */
	/* Set by output_prepare(). */
	char path[PATH_MAX]; /* empty for standard output */
	enum pp_format format;
	bool is_written; /* already, as the run went */
};

struct output {
	struct output_target targets[MAX_OUTPUTS];
	size_t count;
	enum pp_format format; /* of --format, or FORMAT_NOT_GIVEN */
	bool verbose;
	bool from_saved; /* the report can be made again from its inputs */
	bool text_to_stderr; /* standard output belongs to another program */
	bool stopped; /* by a signal that stop.h has not seen */
};

/* For each -o. Returns 0, or -E2BIG with a message. */
int output_add(struct output *output, const char *name);

/* Before any work is done: settle names and formats, and die if a target could not be written. */
void output_prepare(struct output *output);

/* Whether no target is standard output or error, so that those are free for a person to read. */
bool output_is_elsewhere(const struct output *output);

/* Make a closed pipe or a full file an error like any other. */
void output_ignore_write_signals(const struct output *output);

/* Write to every target. If one fails, the report is printed instead, and the program dies. */
void output_write(const struct output *output, const struct pp_report_ops *ops,
		  json_object *report);

#endif
