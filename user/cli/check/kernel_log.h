/* SPDX-License-Identifier: MIT */
/* The kernel's log while a check runs. Nothing here fails for want of the right to use it. */
#ifndef PP_CHECK_KERNEL_LOG_H
#define PP_CHECK_KERNEL_LOG_H

#include "base/util.h"

struct kernel_log {
	int fd; /* or -1 */
	int open_error; /* a negative errno */
	bool overflowed; /* so lines were missed */
	bool takes_marks; /* as far as is known */
	char record[8192];
};

/* Only lines that come from now on are read. */
void kernel_log_open(struct kernel_log *log);
void kernel_log_close(struct kernel_log *log);

/* The next line, until the next call; or NULL if none is waiting. @time_ns counts from the boot. */
const char *kernel_log_read(struct kernel_log *log, uint64_t *time_ns);

PP_PRINTF(2, 3) void kernel_log_mark(struct kernel_log *log, const char *format, ...);

#endif
