// SPDX-License-Identifier: MIT
/* Stand in for close(), to see who closes the driver's fds. */
#include <dlfcn.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "exports.h"
#include "fds.h"
#include "interpose.h"
#include "record.h"

static void closing_drivers_fd(int fd, uint64_t held, const void *caller)
{
	struct pp_finding finding;
	struct pp_seen_dmabuf dmabuf;

	if (is_called_by_driver(caller)) {
		fds_hold(fd, 0);
	} else if (!pp_trace_judge_close(held, fd, pp_dmabuf_inode(fd), &finding)) {
		fds_hold(fd, WRONGLY_CLOSED);
		dmabuf = exports_get(held);
		log_finding(&finding, "close", caller, &dmabuf.last);
	}
}

INTERPOSED int close(int fd)
{
	static int (*original)(int fd);
	uint64_t held = fds_held(fd);

	if (held && held != WRONGLY_CLOSED) {
		int saved_errno = errno;

		closing_drivers_fd(fd, held, CALLER);
		errno = saved_errno;
	}
	if (!original)
		original = dlsym(RTLD_NEXT, "close");
	return original(fd);
}
