// SPDX-License-Identifier: MIT
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "fd_watch.h"
#include "fds.h"

/* The kernel gives out the lowest free number, so a fault shows among these first. */
#define MOST_WATCHED 256
/* Free numbers that are watched above the highest open one. */
#define MARGIN 16

struct slot {
	bool is_open;
	bool is_ours;
	const char *opener; /* if it is the runtime's */
	uint64_t inode; /* if it is ours */
};

static __thread bool is_watching;
static struct slot slots[MOST_WATCHED];
static struct pollfd polled[MOST_WATCHED];
static int watched, limit;
static uint64_t calls;
static const char *wrong_closer;
static int wrongly_closed;

static bool is_open(int fd)
{
	return !(polled[fd].revents & POLLNVAL);
}

static int count_needed(void)
{
	int end = watched;

	while (end && !is_open(end - 1))
		end--;
	return (int)pp_min(end + MARGIN, limit);
}

/* One system call says which of them are open. */
static void look(void)
{
	while (TEMP_FAILURE_RETRY(poll(polled, watched, 0)) >= 0 && count_needed() > watched)
		watched = count_needed();
}

static uint64_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) ? 0 : status.st_ino;
}

/* What appears between calls may be a socket or a sysfs file of one of the runtime's threads. */
static bool is_surely_ours(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && (S_ISCHR(status.st_mode) || pp_dmabuf_inode(fd));
}

/* Has another file taken the number of one of ours? Copies are too many to ask that for each. */
static bool is_replaced(int fd, const char *call)
{
	return slots[fd].is_ours && strncmp(call, "zeCommand", strlen("zeCommand")) != 0 &&
	       slots[fd].inode != inode_of(fd);
}

void pp_fd_watch_start(void)
{
	/* The numbers above are for loans, which the runtime may close. */
	limit = (int)pp_min(MOST_WATCHED, pp_lowest_loan());
	watched = limit;
	for (int fd = 0; fd < watched; fd++)
		polled[fd].fd = fd;
	look();
	for (int fd = 0; fd < watched; fd++)
		slots[fd] = (struct slot){ is_open(fd), is_open(fd), .inode = inode_of(fd) };
	watched = count_needed();
	wrong_closer = NULL;
	is_watching = true;
}

void pp_fd_watch_enter(const char *call)
{
	if (!is_watching)
		return;
	look();
	for (int fd = 0; fd < watched; fd++) {
		struct slot *slot = &slots[fd];

		if (slot->is_open != is_open(fd) || is_replaced(fd, call))
			*slot = (struct slot){ is_open(fd), is_open(fd) && is_surely_ours(fd),
					       .inode = inode_of(fd) };
	}
}

void pp_fd_watch_leave(const char *call)
{
	if (!is_watching)
		return;
	calls++;
	look();
	for (int fd = 0; fd < watched; fd++) {
		struct slot *slot = &slots[fd];

		if (slot->is_open == is_open(fd) && !is_replaced(fd, call))
			continue;
		if (slot->is_ours && !wrong_closer) {
			wrong_closer = call;
			wrongly_closed = fd;
		}
		*slot = (struct slot){ is_open(fd), .opener = is_open(fd) ? call : NULL };
	}
}

int pp_fd_watch_check(void)
{
	if (!wrong_closer)
		return 0;
	return pp_fail(-EBADFD, "%s closed fd %d, which was not the runtime's own", wrong_closer,
		       wrongly_closed);
}

static unsigned int count_opened_by(const char *call)
{
	unsigned int count = 0;

	for (int fd = 0; fd < watched; fd++)
		count += slots[fd].opener && !strcmp(slots[fd].opener, call);
	return count;
}

struct pp_runtime_fds pp_fd_watch_count(void)
{
	struct pp_runtime_fds fds = { .is_full = true, .calls = calls };

	for (int fd = 0; fd < watched; fd++) {
		const char *opener = slots[fd].opener;

		fds.is_full &= slots[fd].is_open;
		if (opener &&
		    (!fds.count++ || count_opened_by(opener) > count_opened_by(fds.opener)))
			fds.opener = opener;
	}
	return fds;
}
