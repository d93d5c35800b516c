/* SPDX-License-Identifier: MIT */
#ifndef TRACER_FD_CALLS_H
#define TRACER_FD_CALLS_H

/* libc's ioctl(), watched like the other calls on fds. */
int fd_calls_ioctl(int fd, unsigned long request, void *argument);

#endif
