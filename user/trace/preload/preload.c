// SPDX-License-Identifier: MIT
/*
 * The library that 'peerprobe trace' preloads: how it gets into a process, and out of it.
 * It must leave the program's memory, fds, results and errno as they are. So no part of it
 * calls anything in the driver that exports.
 */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include <drm.h>

#include "base/dmabuf.h"
#include "commands.h"
#include "contexts.h"
#include "events.h"
#include "exec.h"
#include "exports.h"
#include "extensions.h"
#include "fd_calls.h"
#include "fds.h"
#include "handles.h"
#include "imports.h"
#include "interpose.h"
#include "leaks.h"
#include "lifetime.h"
#include "lists.h"
#include "loans.h"
#include "memory.h"
#include "pending.h"
#include "queue_pairs.h"
#include "refusals.h"
#include "site.h"
#include "trace/reach.h"

#define DRIVER "libze_intel_gpu.so.1"

static struct pp_trace_route route;
static bool hooked;

static void add_more_hooks(struct pp_hooks *installed)
{
	commands_add_hooks(installed);
	extensions_add_hooks(installed);
}

static struct pp_hooks hooks = { events_handle, add_more_hooks };

static bool is_driver_loaded(void)
{
	void *driver = dlopen(DRIVER, RTLD_LAZY | RTLD_NOLOAD);

	return driver && !dlclose(driver);
}

/* Without the variable, the hooks may install but never fire. */
static void say_if_deaf(bool installed)
{
	bool hears = installed && !strcmp(getenv("ZE_ENABLE_TRACING_LAYER") ?: "", "1");
	static bool awaited;

	if (hears && awaited) {
		pp_trace_arrive(trace_log, PP_STAGE_HOOKS, program_invocation_short_name);
	} else if (!hears && !awaited && is_driver_loaded()) {
		pp_trace_await(trace_log, PP_STAGE_HOOKS, program_invocation_short_name);
		awaited = true;
	}
}

static void try_hooking(void)
{
	int saved_errno = errno;
	bool installed;

	if (__atomic_exchange_n(&hooked, true, __ATOMIC_ACQ_REL))
		return;
	installed = !pp_hooks_install(&hooks);
	say_if_deaf(installed);
	if (installed) {
		pp_trace_count(trace_log, PP_COUNT_PROCESSES);
		pp_trace_log_hold(&route);
	} else {
		__atomic_store_n(&hooked, false, __ATOMIC_RELEASE);
	}
	errno = saved_errno;
}

static void note_prime(unsigned int request, const struct drm_prime_handle *prime)
{
	if (request == DRM_IOCTL_PRIME_FD_TO_HANDLE)
		imports_note_fd(prime->fd);
	else if (request == DRM_IOCTL_PRIME_HANDLE_TO_FD)
		fds_exempt(prime->fd, pp_dmabuf_inode(prime->fd));
}

/*
 * Install the hooks at the driver's first ioctl. That comes inside zeInit(), however the program
 * found that function: the tracing layer is loaded by then, and nothing is allocated yet. If we
 * called zeInit() ourselves, it would be too early for a program that forks or sets variables.
 */
INTERPOSED int ioctl(int fd, unsigned long request, ...)
{
	void *argument;
	va_list args;
	int result;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);

	if (trace_log && _IOC_TYPE(request) == DRM_IOCTL_BASE &&
	    !__atomic_load_n(&hooked, __ATOMIC_RELAXED))
		try_hooking();
	result = fd_calls_ioctl(fd, request, argument);
	if (!result && trace_log && !inside_tracer && _IOC_TYPE(request) == DRM_IOCTL_BASE)
		UNNOTICED(note_prime(request, argument));
	return result;
}

/* A child is not to blame for the memory and fds that it inherits. */
static void start_child(void)
{
	regions_forget_all();
	memory_forget_all();
	exports_forget_all();
	handles_forget_all();
	refusals_forget_all();
	lists_forget_all();
	pending_forget_all();
	fds_forget_all();
	loans_forget_all();
	contexts_unlock();
	queue_pairs_unlock();
}

static void finish(int status, void *unused)
{
	UNNOTICED(leaks_report_fds());
	UNNOTICED(lifetime_end_process());
}

static void __attribute__((constructor)) start(int argc, char **argv)
{
	int saved_errno = errno;

	exec_prepare();
	trace_log = pp_trace_log_open(&route);
	if (trace_log) {
		exec_arrive(argc > 1 ? argv[1] : "");
		pthread_atfork(NULL, NULL, start_child);
		/* Unlike a destructor, this runs after those of the libraries that close fds. */
		on_exit(finish, NULL);
	}
	errno = saved_errno;
}
