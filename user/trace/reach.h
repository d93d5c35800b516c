/* SPDX-License-Identifier: MIT */
/*
 * How traced processes reach the log, without keeping an fd. There are two ways. /proc fails for
 * another user, in another user or pid namespace, and where it is not mounted. An abstract socket
 * fails only in another network namespace.
 */
#ifndef PP_TRACE_REACH_H
#define PP_TRACE_REACH_H

#include "log.h"

/* Of its memfd. */
#define PP_TRACE_LOG_NAME "peerprobe-trace"

/* The side of 'peerprobe trace'. It lasts as long as the process. */
struct pp_trace_owner {
	struct pp_trace_log *log;
	int fd;
	int socket; /* when it is readable, call pp_trace_log_serve() */
};

/* The side of a traced process, which takes it from its environment. */
struct pp_trace_route {
	char path[48];
	char socket[16];
	char key[PP_TRACE_KEY_SIZE];
};

/* Make a log, and put the route to it into this process's environment. */
int pp_trace_log_create(struct pp_trace_owner *owner);

/* Answer one process that asks for the log, if one does. Never blocks. */
void pp_trace_log_serve(const struct pp_trace_owner *owner);

/* Is a process that called pp_trace_log_hold() still running? */
bool pp_trace_log_is_held(const struct pp_trace_owner *owner);

/* Fills in @route. NULL if this process is not traced, or cannot reach a log of this release. */
struct pp_trace_log *pp_trace_log_open(struct pp_trace_route *route);

/* Until this process ends or calls exec. Its children do not inherit that. */
void pp_trace_log_hold(const struct pp_trace_route *route);

#endif
