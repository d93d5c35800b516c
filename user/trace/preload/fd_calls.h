/* SPDX-License-Identifier: MIT */
#ifndef TRACER_FD_CALLS_H
#define TRACER_FD_CALLS_H

/* A @call on @fd has given @result and errno. Returns @result. */
long fd_call_ended(int fd, long result, const char *call);

#endif
