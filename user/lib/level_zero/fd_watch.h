/* SPDX-License-Identifier: MIT */
/*
 * Which fds are the runtime's? One that appears during a call into it is, and any other is not.
 * The watch is off until it is started, and then sees the calls of that thread alone.
 */
#ifndef PP_LEVEL_ZERO_FD_WATCH_H
#define PP_LEVEL_ZERO_FD_WATCH_H

#include "base/util.h"

void pp_fd_watch_start(void);

/* Around each call. @call is static. */
void pp_fd_watch_enter(const char *call);
void pp_fd_watch_leave(const char *call) __attribute__((nonnull));

/* 0, or -EBADFD with a message once the runtime has closed an fd that was not its own. */
int pp_fd_watch_check(void);

struct pp_runtime_fds {
	unsigned int count;
	const char *opener; /* the call that opened the most of them; NULL if there are none */
	bool is_full; /* a new fd would have a number that is not watched */
	uint64_t calls; /* that have been watched */
};

/* The fds that the runtime has opened and still holds. */
struct pp_runtime_fds pp_fd_watch_count(void);

#endif
