/* SPDX-License-Identifier: MIT */
/* Show on standard error that a long run is moving. */
#ifndef PP_CLI_PROGRESS_H
#define PP_CLI_PROGRESS_H

#include "output.h"

struct progress {
	bool on_terminal;
	bool in_log;
	size_t steps;
	uint64_t start_ns, next_line_ns;
	double share; /* of the run that is done, or 0 if that is not known */
	uint64_t bytes;
};

/*
 * A terminal gets one line that keeps changing. Anything else gets a new line now and then, but
 * only if the report goes elsewhere. @output has been prepared.
 */
struct progress progress_start(const struct output *output);
void progress_step(struct progress *progress, const char *name);
/* The same, for work that is no step. */
void progress_show(struct progress *progress, const char *name);
/* From now on, give the rate and the time left too. */
void progress_measure(struct progress *progress, double share, uint64_t bytes);
void progress_end(const struct progress *progress);

#endif
