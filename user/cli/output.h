/* SPDX-License-Identifier: MIT */
/* Where and how a report goes. */
#ifndef PP_CLI_OUTPUT_H
#define PP_CLI_OUTPUT_H

#include "report/render.h"

/* Until output_prepare() settles it. */
#define FORMAT_NOT_GIVEN ((enum pp_format)(-1))

struct output {
	enum pp_format format;
	bool verbose;
	const char *path;
	bool text_to_stderr; /* standard output belongs to another program */
};

/* Before any work is done: settle the format, and die if the file could not be written. */
void output_prepare(struct output *output);
void output_write(const struct output *output, const struct pp_report_ops *ops,
		  json_object *report);

#endif
