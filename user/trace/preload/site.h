/* SPDX-License-Identifier: MIT */
/* Where the program is, by a backtrace that leaves out the tracer and Level Zero. */
#ifndef TRACER_SITE_H
#define TRACER_SITE_H

#include "trace/log.h"

/* NULL if this process is not being traced. */
extern struct pp_trace_log *trace_log;

/* @call is a string constant. The log keeps room for the sites of findings. */
struct pp_site site_here(const char *call);
struct pp_site site_of_finding(const char *call);

#endif
