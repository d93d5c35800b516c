/* SPDX-License-Identifier: MIT */
/* Fds whose owner depends on the driver's release, told apart by their dma-buf's inode. */
#ifndef PP_LEVEL_ZERO_FDS_H
#define PP_LEVEL_ZERO_FDS_H

#include "base/dmabuf.h"

/* How many of this process's fds are that dma-buf, or a negative errno. */
int pp_fd_count(uint64_t inode);

/* A duplicate of a dma-buf's fd for the driver, which may close it now, later, twice or never. */
struct pp_loan {
	int fd;
	uint64_t inode;
};

/* No loan has a number below this. */
int pp_lowest_loan(void);
int pp_loan_start(struct pp_loan *loan, int fd);
void pp_loan_end(const struct pp_loan *loan);

#endif
