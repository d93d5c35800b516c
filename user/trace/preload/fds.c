// SPDX-License-Identifier: MIT
/* The driver keeps the fd that it exports. This follows those fds, without a lock. */
#include <dirent.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "tracer.h"

#define MAX_FDS (1 << 20)
/* In place of an inode: the program closed it, and has been told. */
#define WRONGLY_CLOSED UINT64_MAX

/* By number, the inode of each fd that the driver holds. Untouched pages cost nothing. */
static uint64_t driver_fds[MAX_FDS];
static pid_t owner;

void fds_forget_all(void)
{
	owner = 0;
}

static void report_wrong_close(struct pp_trace_record record, int fd)
{
	pp_found_fault(&record.finding, PP_FD_WRONG_CLOSE,
		       "fd %d was closed, but the driver owns it and will use that number again",
		       fd);
	pp_trace_log_add(trace_log, &record);
}

/* @inode is 0 if the driver handed out a number that is no longer its dma-buf. */
void fds_exported(int fd, uint64_t inode, const struct allocation *allocation)
{
	uint64_t before;

	if (fd < 0 || fd >= MAX_FDS)
		return;
	if (!owner)
		owner = getpid();
	before = __atomic_exchange_n(&driver_fds[fd], inode ?: WRONGLY_CLOSED, __ATOMIC_RELAXED);
	/* It went by dup2(), close_range() or a raw system call, which we do not see. */
	if (!inode && before != WRONGLY_CLOSED)
		report_wrong_close(start_record("export", NULL, allocation), fd);
}

static void closing_drivers_fd(int fd, const void *caller)
{
	uint64_t inode = __atomic_load_n(&driver_fds[fd], __ATOMIC_RELAXED);
	struct dmabuf dmabuf = {};

	/* A child of vfork() shares our memory, and not our fds. */
	if (getpid() != owner || inode == WRONGLY_CLOSED)
		return;
	if (is_called_by_driver(caller)) {
		__atomic_store_n(&driver_fds[fd], 0, __ATOMIC_RELAXED);
		return;
	}
	if (pp_dmabuf_inode(fd) != inode)
		return;
	__atomic_store_n(&driver_fds[fd], WRONGLY_CLOSED, __ATOMIC_RELAXED);
	memory_find_dmabuf(inode, &dmabuf);
	report_wrong_close(start_record("close", caller, &dmabuf.owner), fd);
}

INTERPOSED int close(int fd)
{
	static int (*original)(int fd);

	if (fd >= 0 && fd < MAX_FDS && __atomic_load_n(&driver_fds[fd], __ATOMIC_RELAXED)) {
		int saved_errno = errno;

		closing_drivers_fd(fd, CALLER);
		errno = saved_errno;
	}
	if (!original)
		original = dlsym(RTLD_NEXT, "close");
	return original(fd);
}

void fds_count_programs(void (*count)(uint64_t inode))
{
	DIR *directory = opendir("/proc/self/fd");
	long last = directory ? -1 : sysconf(_SC_OPEN_MAX) - 1;
	struct dirent *entry;

	/* Where a leak has used up every fd, the directory cannot be opened. */
	while (directory && (entry = readdir(directory)))
		last = (long)pp_max(last + 1, strtol(entry->d_name, NULL, 10) + 1) - 1;
	if (directory)
		closedir(directory);

	for (int fd = 0; fd <= last && fd < MAX_FDS; fd++) {
		uint64_t inode = pp_dmabuf_inode(fd);

		if (inode && inode != __atomic_load_n(&driver_fds[fd], __ATOMIC_RELAXED))
			count(inode);
	}
}
