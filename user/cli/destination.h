/* SPDX-License-Identifier: MIT */
/*
 * Put a text where a path leads, and harm nothing else. A regular file gets it as its new
 * content. A pipe, a device, or whatever an open fd stands for is written to.
 */
#ifndef PP_CLI_DESTINATION_H
#define PP_CLI_DESTINATION_H

#include <stdbool.h>

/* Whether @path could be written now, without changing it. Returns 0 or a negative errno. */
int destination_check(const char *path);
int destination_check_fd(int fd);

/* The fd of this process that @path stands for, as /dev/stderr does for 2. Otherwise -1. */
int destination_fd(const char *path);

/* Whether writing to @path would replace what it holds. */
bool destination_is_file(const char *path);

/* Whether both lead to one file, which need not exist yet. */
bool destination_same(const char *a, const char *b);

/**
 * destination_write() - write @text to @path
 * @path: as the user named it
 * @text: all that is to be written
 * @patient: wait for a FIFO to get a reader
 *
 * A file keeps its owner, mode and links.
 *
 * Return: 0; -EINTR if a stop signal ended a wait; or another negative errno.
 */
int destination_write(const char *path, const char *text, bool patient);

/* The same, to an open fd. */
int destination_write_fd(int fd, const char *text);

#endif
