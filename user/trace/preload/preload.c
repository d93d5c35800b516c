// SPDX-License-Identifier: MIT
/* Getting into a process, and out of it. */
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tracer.h"

#define DRM_IOCTL_TYPE 'd'
#define MAX_FRAMES 16

struct pp_trace_log *trace_log;
__thread bool inside_tracer;

static struct pp_hooks hooks = { .emit = memory_handle };
static bool hooked;

void *find_original(const char *library, const char *name)
{
	void *function = dlsym(RTLD_NEXT, name), *handle;

	/* Before 2.36, glibc gives RTLD_NEXT a symbol's oldest version, not its default. */
	if (function && function != dlvsym(RTLD_NEXT, name, "IBVERBS_1.0"))
		return function;
	handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
	return (handle ? dlsym(handle, name) : NULL) ?: function;
}

static bool is_in_driver(const void *code)
{
	/* dladdr() is slow, and every free of exported memory comes here from one place. */
	static const void *known;
	Dl_info object;

	if (code == __atomic_load_n(&known, __ATOMIC_RELAXED))
		return true;
	if (!dladdr(code, &object) || !object.dli_fname || !strstr(object.dli_fname, "libze_"))
		return false;
	__atomic_store_n(&known, code, __ATOMIC_RELAXED);
	return true;
}

bool is_called_by_driver(const void *caller)
{
	void *frames[MAX_FRAMES];

	if (is_in_driver(caller))
		return true;
	/* Another preloaded library may stand between the driver and us. */
	for (int i = backtrace(frames, MAX_FRAMES); i--;)
		if (is_in_driver(frames[i]))
			return true;
	return false;
}

struct pp_trace_record start_record(const char *call, const void *caller,
				    const struct allocation *allocation)
{
	struct pp_trace_record record = {};
	Dl_info object;

	snprintf(record.call, sizeof(record.call), "%s", call);
	if (caller && dladdr(caller, &object) && object.dli_fname)
		snprintf(record.library, sizeof(record.library), "%s", basename(object.dli_fname));
	if (allocation) {
		record.memory = allocation->type;
		record.size = allocation->node.length;
		record.pointer = allocation->node.start;
	}
	return record;
}

void add_note(struct pp_trace_record record, const char *reason, ...)
{
	va_list args;

	record.finding = (struct pp_finding){ .verdict = PP_SKIP };
	va_start(args, reason);
	vsnprintf(record.finding.reason, sizeof(record.finding.reason), reason, args);
	va_end(args);
	pp_trace_log_add(trace_log, &record);
}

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
 * The driver first talks to the GPU inside zeInit(), when the loader has loaded the tracing
 * layer and nothing is allocated yet. That holds however the program found zeInit(); and
 * calling it ourselves would be too early for a program that forks, or sets its environment.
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

/* The parent's memory and fds are the parent's to answer for. */
static void start_child(void)
{
	memory_unlock();
	memory_forget_all();
	fds_forget_all();
}

static void finish(int status, void *unused)
{
	memory_report_leaks();
}

static void __attribute__((constructor)) start(void)
{
	const char *path = secure_getenv(PP_TRACE_LOG);
	int saved_errno = errno;

	trace_log = path ? pp_trace_log_open(path) : NULL;
	if (trace_log) {
		pthread_atfork(memory_lock, memory_unlock, start_child);
		/* Unlike a destructor, this runs after those of the libraries that close fds. */
		on_exit(finish, NULL);
	}
	errno = saved_errno;
}
