// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "fds.h"

#define MAX_FDS (1 << 20)

/* Pages that are never touched cost no memory. */
static uint64_t driver_fds[MAX_FDS];
static pid_t owner;

/* Beside an inode: the driver has that fd, but has not handed it out. */
#define EXEMPT (UINT64_C(1) << 63)

uint64_t fds_held(int fd)
{
	uint64_t inode = 0;

	if (fd >= 0 && fd < MAX_FDS)
		inode = __atomic_load_n(&driver_fds[fd], __ATOMIC_RELAXED);
	/* A child of vfork() shares our memory, but not our fds. */
	return inode && !(inode & EXEMPT) && getpid() == owner ? inode : 0;
}

bool fds_hold(int fd, uint64_t inode)
{
	if (fd < 0 || fd >= MAX_FDS)
		return false;
	if (!owner)
		owner = getpid();
	return __atomic_exchange_n(&driver_fds[fd], inode, __ATOMIC_RELAXED) != inode;
}

void fds_exempt(int fd, uint64_t inode)
{
	if (!inode || fds_held(fd) != inode)
		fds_hold(fd, inode ? inode | EXEMPT : 0);
}

void fds_forget_all(void)
{
	owner = 0;
}

void fds_count_programs(void (*count)(uint64_t inode))
{
	DIR *directory = opendir("/proc/self/fd");
	long last = directory ? -1 : sysconf(_SC_OPEN_MAX) - 1;
	struct dirent *entry;

	/* If a leak has used up every fd, the directory cannot be opened: try all numbers. */
	while (directory && (entry = readdir(directory)))
		last = (long)pp_max(last + 1, strtol(entry->d_name, NULL, 10) + 1) - 1;
	if (directory)
		closedir(directory);

	for (int fd = 0; fd <= last && fd < MAX_FDS; fd++) {
		uint64_t inode = pp_dmabuf_inode(fd);

		if (inode &&
		    inode != (__atomic_load_n(&driver_fds[fd], __ATOMIC_RELAXED) & ~EXEMPT))
			count(inode);
	}
}
