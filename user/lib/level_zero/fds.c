// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "fds.h"

/* The kernel sizes the fd table for the highest number in use. */
#define HIGHEST_LOAN 16384
#define LOAN_NUMBERS 32

int pp_fd_count(uint64_t inode)
{
	DIR *directory = opendir("/proc/self/fd");
	struct dirent *entry;
	int count = 0;

	if (!directory)
		return pp_fail(-EIO, "cannot list /proc/self/fd: %s; mount /proc", strerror(errno));
	while ((entry = readdir(directory)))
		count += *entry->d_name != '.' &&
			 pp_dmabuf_inode(strtol(entry->d_name, NULL, 10)) == inode;
	closedir(directory);
	return count;
}

/* The driver may close the fd twice. A high number is the least likely to be reused by then. */
int pp_lowest_loan(void)
{
	struct rlimit limit = {};
	uint64_t top;

	getrlimit(RLIMIT_NOFILE, &limit);
	top = pp_min(limit.rlim_cur, HIGHEST_LOAN);
	return (int)(top - pp_min(top, LOAN_NUMBERS));
}

int pp_loan_start(struct pp_loan *loan, int fd)
{
	uint64_t size;
	int err = pp_dmabuf_size(fd, &size);

	if (err)
		return err;
	loan->inode = pp_dmabuf_inode(fd);
	loan->fd = fcntl(fd, F_DUPFD_CLOEXEC, pp_lowest_loan());
	return loan->fd < 0 ? pp_no_fds() : 0;
}

void pp_loan_end(const struct pp_loan *loan)
{
	if (pp_dmabuf_inode(loan->fd) == loan->inode)
		close(loan->fd);
}
