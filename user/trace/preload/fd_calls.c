// SPDX-License-Identifier: MIT
/* Stand in for libc's calls on fds, to see who closes which, and who then finds one closed. */
/* The checking versions of these functions are inline, and could not be defined here. */
#undef _FORTIFY_SOURCE
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "exports.h"
#include "fd_calls.h"
#include "fds.h"
#include "imports.h"
#include "interpose.h"
#include "loans.h"
#include "record.h"

struct libc {
	typeof(close) *close;
	typeof(dup) *dup;
	typeof(fclose) *fclose;
	typeof(fcntl) *fcntl, *fcntl64;
	typeof(ioctl) *ioctl;
	typeof(read) *read;
	typeof(write) *write;
};

/* Another library's constructor may come here before ours has run. */
static const struct libc *next(void)
{
	static struct libc libc;

	if (!__atomic_load_n(&libc.write, __ATOMIC_ACQUIRE)) {
		libc.close = dlsym(RTLD_NEXT, "close");
		libc.dup = dlsym(RTLD_NEXT, "dup");
		libc.fclose = dlsym(RTLD_NEXT, "fclose");
		libc.fcntl = dlsym(RTLD_NEXT, "fcntl");
		libc.fcntl64 = dlsym(RTLD_NEXT, "fcntl64");
		libc.ioctl = dlsym(RTLD_NEXT, "ioctl");
		libc.read = dlsym(RTLD_NEXT, "read");
		__atomic_store_n(&libc.write, dlsym(RTLD_NEXT, "write"), __ATOMIC_RELEASE);
	}
	return &libc;
}

/* Later, dlsym() would clear the program's dlerror(), and may be in a signal handler. */
static void __attribute__((constructor)) prepare(void)
{
	next();
}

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
	result = next()->close(fd);
	was_open = !result || errno != EBADF;
	if (!inside_tracer && loans_concern(fd))
		UNNOTICED(loans_note_close(fd, was_open, CALLER));
	return result;
}

/* A read or a write also gets EBADF from an fd that is open in the other direction. */
static long fd_call_ended(int fd, long result, const char *call)
{
	if (result < 0 && errno == EBADF && !inside_tracer && loans_concern(fd))
		UNNOTICED(loans_note_use(fd, next()->fcntl(fd, F_GETFD) >= 0, call));
	return result;
}

int fd_calls_ioctl(int fd, unsigned long request, void *argument)
{
	return (int)fd_call_ended(fd, next()->ioctl(fd, request, argument), "ioctl");
}

INTERPOSED int dup(int fd)
{
	int copy = next()->dup(fd);

	if (copy >= 0 && !inside_tracer)
		UNNOTICED(imports_note_duplicate(copy));
	return copy;
}

/* It closes and writes without calling the functions here. */
INTERPOSED int fclose(FILE *stream)
{
	int fd;

	UNNOTICED(fd = stream ? fileno(stream) : -1);
	return (int)fd_call_ended(fd, next()->fclose(stream), __func__);
}

INTERPOSED ssize_t read(int fd, void *buffer, size_t size)
{
	return fd_call_ended(fd, next()->read(fd, buffer, size), __func__);
}

INTERPOSED ssize_t write(int fd, const void *buffer, size_t size)
{
	return fd_call_ended(fd, next()->write(fd, buffer, size), __func__);
}

/* It is what programs ask in a loop over all numbers, so its successes matter too. */
static int control(int (*original)(int fd, int command, ...), int fd, int command, va_list args)
{
	int result = original(fd, command, va_arg(args, void *));

	if (result >= 0 && !inside_tracer && loans_concern(fd))
		UNNOTICED(loans_note_use(fd, true, "fcntl"));
	return (int)fd_call_ended(fd, result, "fcntl");
}

INTERPOSED int fcntl(int fd, int command, ...)
{
	va_list args;
	int result;

	va_start(args, command);
	result = control(next()->fcntl, fd, command, args);
	va_end(args);
	return result;
}

INTERPOSED int fcntl64(int fd, int command, ...)
{
	va_list args;
	int result;

	va_start(args, command);
	result = control(next()->fcntl64, fd, command, args);
	va_end(args);
	return result;
}
