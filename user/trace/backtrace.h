/* SPDX-License-Identifier: MIT */
#ifndef PP_TRACE_BACKTRACE_H
#define PP_TRACE_BACKTRACE_H

/* The tracer and the loader have up to 12 frames above the program's. */
#define PP_BACKTRACE_DEPTH 20

/* Like backtrace() with room for PP_BACKTRACE_DEPTH, but fast on a path that was seen lately. */
int pp_backtrace(void **returns);

#endif
