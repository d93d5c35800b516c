/* SPDX-License-Identifier: MIT */
/*
 * Fds that the program has given to an import. Newer runtimes close them. If the program does so
 * too, it closes whatever has that number by then, and that shows when someone gets EBADF.
 */
#ifndef TRACER_LOANS_H
#define TRACER_LOANS_H

#include "trace/judge.h"

/* @fd is about to be imported. */
void loans_start(int fd, struct pp_site site);
/* That has given @allocation. */
void loans_describe(int fd, const struct pp_allocation *allocation);

/* Is there any need to call the next two for @fd? Safe in a signal handler. */
bool loans_concern(int fd);

/* After a close() of @fd from @caller, and after any other call on it. */
void loans_note_close(int fd, bool was_open, const void *caller);
void loans_note_use(int fd, bool is_open, const char *call);

void loans_forget_all(void);

#endif
