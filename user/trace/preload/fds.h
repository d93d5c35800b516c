/* SPDX-License-Identifier: MIT */
/* The driver keeps the fds that it exports. This remembers which they are, without a lock. */
#ifndef TRACER_FDS_H
#define TRACER_FDS_H

#include "base/util.h"

/* In place of an inode: the program closed the fd, and that has been reported. */
#define WRONGLY_CLOSED ((uint64_t)INT64_MAX)

/* The inode that the driver holds under this number; 0 if none, or if we are a child. */
uint64_t fds_held(int fd);

/* Note what the driver holds now. Returns false if that was known already. */
bool fds_hold(int fd, uint64_t inode);

/*
 * The driver has opened @fd for its own ends, or has failed to export it, so the program cannot
 * have leaked it. An @inode of 0 says that it is the program's after all.
 */
void fds_exempt(int fd, uint64_t inode);

/* Call @count for each open dma-buf fd that is not the driver's. */
void fds_count_programs(void (*count)(uint64_t inode));

void fds_forget_all(void);

#endif
