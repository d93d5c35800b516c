// SPDX-License-Identifier: MIT
/* Stand in for libc's calls on fds, to see who closes which, and who then finds one closed. */
/* The checking versions of these functions are inline, and could not be defined here. */
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "exports.h"
#include "fd_calls.h"
#include "fds.h"
#include "interpose.h"
#include "loans.h"
#include "record.h"

static void closing_drivers_fd(int fd, uint64_t held, const void *caller)
{
	struct pp_trace_record record = { .fd = pp_known(fd) };
	struct pp_seen_dmabuf dmabuf;

	if (is_called_by_driver(caller)) {
		fds_hold(fd, 0);
	} else if (!pp_trace_judge_close(held, fd, pp_dmabuf_inode(fd), &record.finding)) {
		fds_hold(fd, WRONGLY_CLOSED);
		dmabuf = exports_get(held);
		record_allocation(&record, &dmabuf.last);
		log_record(&record, "close");
	}
}

INTERPOSED int close(int fd)
{
	uint64_t held = fds_held(fd);
	bool was_open;
	int result;

	if (held && held != WRONGLY_CLOSED)
		UNNOTICED(closing_drivers_fd(fd, held, CALLER));
	result = NEXT(close)(fd);
	was_open = !result || errno != EBADF;
	if (!inside_tracer && loans_concern(fd))
		UNNOTICED(loans_note_close(fd, was_open, CALLER));
	return result;
}

/* A read or a write also gets EBADF from an fd that is open in the other direction. */
long fd_call_ended(int fd, long result, const char *call)
{
	if (result < 0 && errno == EBADF && !inside_tracer && loans_concern(fd))
		UNNOTICED(loans_note_use(fd, NEXT(fcntl)(fd, F_GETFD) >= 0, call));
	return result;
}

INTERPOSED ssize_t read(int fd, void *buffer, size_t size)
{
	return fd_call_ended(fd, NEXT(read)(fd, buffer, size), __func__);
}

INTERPOSED ssize_t write(int fd, const void *buffer, size_t size)
{
	return fd_call_ended(fd, NEXT(write)(fd, buffer, size), __func__);
}

/* It is what programs ask in a loop over all numbers, so its successes matter too. */
static int control(typeof(fcntl) *next, int fd, int command, va_list args)
{
	int result = next(fd, command, va_arg(args, void *));

	if (result >= 0 && !inside_tracer && loans_concern(fd))
		UNNOTICED(loans_note_use(fd, true, "fcntl"));
	return (int)fd_call_ended(fd, result, "fcntl");
}

INTERPOSED int fcntl(int fd, int command, ...)
{
	va_list args;
	int result;

	va_start(args, command);
	result = control(NEXT(fcntl), fd, command, args);
	va_end(args);
	return result;
}

INTERPOSED int fcntl64(int fd, int command, ...)
{
	va_list args;
	int result;

	va_start(args, command);
	result = control(NEXT(fcntl64), fd, command, args);
	va_end(args);
	return result;
}
