/* SPDX-License-Identifier: MIT */
#ifndef PP_CLI_TRACE_PROGRAM_H
#define PP_CLI_TRACE_PROGRAM_H

#include "trace/reach.h"

/*
 * Run a program with the tracer preloaded, and return its status as a shell would give it.
 * Signals are passed on to it, so that we live to report. @stopped says if one asked it to stop.
 */
int run_traced(const struct pp_trace_owner *owner, char **argv, bool *stopped);

#endif
