// SPDX-License-Identifier: MIT
/*
 * The library that 'peerprobe trace' preloads: how it gets into a process, and out of it.
 * It must leave the program's memory, fds, results and errno as they are. So no part of it
 * calls anything in the driver that exports.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#include "exports.h"
#include "fds.h"
#include "interpose.h"
#include "memory.h"
#include "record.h"
#include "registration.h"

#define DRM_IOCTL_TYPE 'd'

static struct pp_hooks hooks = { .emit = memory_handle };
static bool hooked;

static void try_hooking(void)
{
	int saved_errno = errno;

	if (__atomic_exchange_n(&hooked, true, __ATOMIC_ACQ_REL))
		return;
	if (pp_hooks_install(&hooks))
		__atomic_store_n(&hooked, false, __ATOMIC_RELEASE);
	else
		pp_trace_count(trace_log, PP_COUNT_PROCESSES);
	errno = saved_errno;
}

/*
 * Install the hooks at the driver's first ioctl. That comes inside zeInit(), however the program
 * found that function: the tracing layer is loaded by then, and nothing is allocated yet. If we
 * called zeInit() ourselves, it would be too early for a program that forks or sets variables.
 */
INTERPOSED int ioctl(int fd, unsigned long request, ...)
{
	static int (*original)(int fd, unsigned long request, ...);
	void *argument;
	va_list args;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);

	if (trace_log && _IOC_TYPE(request) == DRM_IOCTL_TYPE &&
	    !__atomic_load_n(&hooked, __ATOMIC_RELAXED))
		try_hooking();
	if (!original)
		original = dlsym(RTLD_NEXT, "ioctl");
	return original(fd, request, argument);
}

/* A child is not to blame for the memory and fds that it inherits. */
static void start_child(void)
{
	registration_forget_all();
	memory_forget_all();
	exports_forget_all();
	fds_forget_all();
}

static void finish(int status, void *unused)
{
	exports_report_leaks();
}

static void __attribute__((constructor)) start(void)
{
	const char *path = secure_getenv(PP_TRACE_LOG);
	int saved_errno = errno;

	trace_log = path ? pp_trace_log_open(path) : NULL;
	if (trace_log) {
		pthread_atfork(NULL, NULL, start_child);
		/* Unlike a destructor, this runs after those of the libraries that close fds. */
		on_exit(finish, NULL);
	}
	errno = saved_errno;
}
