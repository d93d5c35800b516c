/* SPDX-License-Identifier: MIT */
#ifndef PP_PIDFD_H
#define PP_PIDFD_H

#include "util.h"

/*
 * A close-on-exec duplicate of another process's @fd. Fails with -ESRCH if there is no such
 * process, -EBADF if it has no such fd, and -EPERM with a message that says what refused.
 */
int pp_pidfd_take(int pid, int fd);

#endif
