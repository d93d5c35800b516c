/* SPDX-License-Identifier: MIT */
/* Telling the log of each program that is started, so that one which goes unseen is missed. */
#ifndef TRACER_EXEC_H
#define TRACER_EXEC_H

/* Find libc's functions now, since dlsym() is not safe between fork() and exec(). */
void exec_prepare(void);

/* This program has reached the log. */
void exec_arrive(const char *first_argument);

#endif
