// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/wording.h"
#include "reach.h"

#define VARIABLE "PEERPROBE_TRACE_LOG"
#define PATIENCE_SECONDS 30

/*
 * Anyone can send to the socket, and take its name once we are gone. So a process shows this
 * much of the key to get the log, and believes only a log that has the rest too.
 */
#define PASSWORD_SIZE (PP_TRACE_KEY_SIZE / 2)

union fd_control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static void *map(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* The kernel chooses its name. */
static int open_socket(void)
{
	struct sockaddr address = { AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || !bind(fd, &address, sizeof(address.sa_family)))
		return fd;
	close(fd);
	return -1;
}

int pp_trace_log_create(struct pp_trace_owner *owner)
{
	struct sockaddr_un address = { .sun_path = "\0-" };
	socklen_t length = sizeof(address);
	uint64_t random[2];
	char route[128];

	*owner = (struct pp_trace_owner){ .fd = memfd_create(PP_TRACE_LOG_NAME, MFD_CLOEXEC) };
	if (owner->fd >= 0 && !ftruncate(owner->fd, sizeof(*owner->log)))
		owner->log = map(owner->fd, sizeof(*owner->log));
	if (!owner->log || getrandom(random, sizeof(random), 0) < 0)
		return pp_fail(-errno, "cannot make the trace's log: %s", pp_strerror(-errno));
	snprintf(owner->log->key, sizeof(owner->log->key), "%016" PRIx64 "%016" PRIx64, random[0],
		 random[1]);

	/* Where sockets are forbidden, /proc still serves most programs. */
	owner->socket = open_socket();
	if (owner->socket >= 0)
		getsockname(owner->socket, (struct sockaddr *)&address, &length);
	snprintf(route, sizeof(route), "/proc/%d/fd/%d,%s,%s", getpid(), owner->fd,
		 address.sun_path + 1, owner->log->key);
	return setenv(VARIABLE, route, true) ? pp_no_memory() : 0;
}

void pp_trace_log_serve(const struct pp_trace_owner *owner)
{
	union fd_control control = { { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	char password[PASSWORD_SIZE] = "", path[32];
	struct iovec data = { password, sizeof(password) };
	struct sockaddr_un sender;
	struct msghdr packet = { &sender, sizeof(sender), &data, 1 };
	int fd;

	if (recvmsg(owner->socket, &packet, MSG_DONTWAIT) < 0)
		return;
	/* Opened anew, since a lock belongs to all fds of one opening. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", owner->fd);
	fd = memcmp(password, owner->log->key, sizeof(password)) ? -1 :
								   open(path, O_RDWR | O_CLOEXEC);
	if (fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
		packet.msg_control = &control;
		packet.msg_controllen = sizeof(control);
	}
	sendmsg(owner->socket, &packet, MSG_DONTWAIT);
	if (fd >= 0)
		close(fd);
}

bool pp_trace_log_is_held(const struct pp_trace_owner *owner)
{
	if (flock(owner->fd, LOCK_EX | LOCK_NB))
		return errno == EWOULDBLOCK;
	flock(owner->fd, LOCK_UN);
	return false;
}

static int open_by_proc(const struct pp_trace_route *route)
{
	char target[64] = "";

	/* The pid in the path may be another process's by now, and an open can have effects. */
	if (readlink(route->path, target, sizeof(target) - 1) < 0 ||
	    !strstr(target, PP_TRACE_LOG_NAME))
		return -1;
	return open(route->path, O_RDWR | O_CLOEXEC);
}

static int open_by_socket(const struct pp_trace_route *route)
{
	struct timeval patience = { PATIENCE_SECONDS };
	struct sockaddr_un address = { AF_UNIX };
	char *end = stpcpy(address.sun_path + 1, route->socket);
	union fd_control control = {};
	struct msghdr packet = { .msg_control = &control, .msg_controllen = sizeof(control) };
	int asker = open_socket(), fd = -1;

	if (asker < 0)
		return -1;
	setsockopt(asker, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(asker, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (!connect(asker, (struct sockaddr *)&address, end - (char *)&address) &&
	    TEMP_FAILURE_RETRY(send(asker, route->key, PASSWORD_SIZE, MSG_NOSIGNAL)) >= 0 &&
	    TEMP_FAILURE_RETRY(recvmsg(asker, &packet, MSG_CMSG_CLOEXEC)) >= 0 &&
	    control.header.cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	close(asker);
	return fd;
}

static bool is_the_log(int fd, const struct pp_trace_route *route)
{
	char key[PP_TRACE_KEY_SIZE];

	return lseek(fd, 0, SEEK_END) == sizeof(struct pp_trace_log) &&
	       pread(fd, key, sizeof(key), offsetof(struct pp_trace_log, key)) == sizeof(key) &&
	       !memcmp(key, route->key, sizeof(key));
}

static int open_log(const struct pp_trace_route *route)
{
	static int (*const ways[])(const struct pp_trace_route *) = { open_by_proc,
								      open_by_socket };

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		int fd = ways[i](route);

		if (fd < 0)
			continue;
		if (is_the_log(fd, route))
			return fd;
		close(fd);
	}
	return -1;
}

struct pp_trace_log *pp_trace_log_open(struct pp_trace_route *route)
{
	struct pp_trace_log *log;
	int fd;

	if (sscanf(secure_getenv(VARIABLE) ?: "", "%47[^,],%15[^,],%32s", route->path,
		   route->socket, route->key) != 3)
		return NULL;
	fd = open_log(route);
	if (fd < 0)
		return NULL;
	log = map(fd, sizeof(*log));
	close(fd);
	return log;
}

/* A mapping keeps the lock after the fd is closed. */
void pp_trace_log_hold(const struct pp_trace_route *route)
{
	int fd = open_log(route);
	void *page;

	if (fd < 0)
		return;
	page = flock(fd, LOCK_SH) ? NULL : map(fd, PP_PAGE);
	if (page)
		madvise(page, PP_PAGE, MADV_DONTFORK);
	close(fd);
}
