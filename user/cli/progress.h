/* SPDX-License-Identifier: MIT */
/* Show on standard error that a long run is moving. */
#ifndef PP_CLI_PROGRESS_H
#define PP_CLI_PROGRESS_H

#include "output.h"

struct progress {
	bool on_terminal;
	bool in_log;
	size_t steps;
	uint64_t next_line_ns;
};

/*
 * A terminal gets one line that keeps changing. Anything else gets a new line now and then, but
 * only if the report goes elsewhere. @output has been prepared.
 */
struct progress progress_start(const struct output *output);
void progress_step(struct progress *progress, const char *name);
void progress_end(const struct progress *progress);

#endif
