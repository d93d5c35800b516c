// SPDX-License-Identifier: MIT
/* libc's ways to start a program call each other privately, so each needs a stand-in. */
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE, since they take names. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "exec.h"
#include "interpose.h"
#include "site.h"

#define SHELL "/bin/sh"

/* glibc declares it from 2.34 on. */
int execveat(int directory, const char *path, char *const argv[], char *const envp[], int flags);

static struct {
	typeof(execve) *execve, *execvpe;
	typeof(execveat) *execveat;
	typeof(fexecve) *fexecve;
	typeof(posix_spawn) *posix_spawn, *posix_spawnp;
	typeof(system) *system;
	typeof(popen) *popen;
} libc;

void exec_prepare(void)
{
	if (libc.popen)
		return;
	libc.execve = dlsym(RTLD_NEXT, "execve");
	libc.execvpe = dlsym(RTLD_NEXT, "execvpe");
	libc.execveat = dlsym(RTLD_NEXT, "execveat");
	libc.fexecve = dlsym(RTLD_NEXT, "fexecve");
	libc.posix_spawn = dlsym(RTLD_NEXT, "posix_spawn");
	libc.posix_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
	libc.system = dlsym(RTLD_NEXT, "system");
	libc.popen = dlsym(RTLD_NEXT, "popen");
}

void exec_arrive(const char *first_argument)
{
	const char *program = (const char *)getauxval(AT_EXECFN) ?: "";

	/* execvp() hands a script that has no #! line to the shell. */
	if (strcmp(program, SHELL) != 0 ||
	    !pp_trace_arrive(trace_log, PP_STAGE_LOG, first_argument))
		pp_trace_arrive(trace_log, PP_STAGE_LOG, program);
}

/* Another library's constructor may come here before ours has run. */
static void starting(const char *program)
{
	exec_prepare();
	if (trace_log)
		pp_trace_await(trace_log, PP_STAGE_LOG, program);
}

static void not_started(const char *program)
{
	if (trace_log)
		pp_trace_arrive(trace_log, PP_STAGE_LOG, program);
}

/* Call libc's @function, of which @failed tells by its @result. */
#define START(program, failed, function, ...)              \
	({                                                 \
		typeof(libc.function(__VA_ARGS__)) result; \
		starting(program);                         \
		result = libc.function(__VA_ARGS__);       \
		if (failed)                                \
			not_started(program);              \
		result;                                    \
	})

static int exec_path(const char *path, char *const argv[], char *const envp[])
{
	return START(path, true, execve, path, argv, envp);
}

static int exec_search(const char *file, char *const argv[], char *const envp[])
{
	return START(file, true, execvpe, file, argv, envp);
}

INTERPOSED int execve(const char *path, char *const argv[], char *const envp[])
{
	return exec_path(path, argv, envp);
}

INTERPOSED int execv(const char *path, char *const argv[])
{
	return exec_path(path, argv, environ);
}

INTERPOSED int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return exec_search(file, argv, envp);
}

INTERPOSED int execvp(const char *file, char *const argv[])
{
	return exec_search(file, argv, environ);
}

static int exec_list(int (*exec)(const char *program, char *const argv[], char *const envp[]),
		     const char *program, const char *first, va_list rest, bool has_environment)
{
	size_t count = 1;
	va_list counted;
	char **argv;

	va_copy(counted, rest);
	for (const char *argument = first; argument; argument = va_arg(counted, const char *))
		count++;
	va_end(counted);

	argv = alloca(count * sizeof(*argv));
	argv[0] = (char *)first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(rest, char *);
	return exec(program, argv, has_environment ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(exec, program, first, has_environment)                         \
	({                                                                       \
		va_list rest;                                                    \
		int result;                                                      \
		va_start(rest, first);                                           \
		result = exec_list(exec, program, first, rest, has_environment); \
		va_end(rest);                                                    \
		result;                                                          \
	})

INTERPOSED int execl(const char *path, const char *first, ...)
{
	return EXEC_LIST(exec_path, path, first, false);
}

INTERPOSED int execle(const char *path, const char *first, ...)
{
	return EXEC_LIST(exec_path, path, first, true);
}

INTERPOSED int execlp(const char *file, const char *first, ...)
{
	return EXEC_LIST(exec_search, file, first, false);
}

/* The kernel names such a program as this does. */
#define FD_NAME "/dev/fd/%d"

INTERPOSED int fexecve(int fd, char *const argv[], char *const envp[])
{
	char name[32];

	snprintf(name, sizeof(name), FD_NAME, fd);
	return START(name, true, fexecve, fd, argv, envp);
}

INTERPOSED int execveat(int directory, const char *path, char *const argv[], char *const envp[],
			int flags)
{
	char name[32];

	snprintf(name, sizeof(name), FD_NAME, directory);
	return START(*path ? path : name, true, execveat, directory, path, argv, envp, flags);
}

INTERPOSED int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
			   const posix_spawnattr_t *attributes, char *const argv[],
			   char *const envp[])
{
	return START(path, result, posix_spawn, pid, path, actions, attributes, argv, envp);
}

INTERPOSED int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
			    const posix_spawnattr_t *attributes, char *const argv[],
			    char *const envp[])
{
	return START(file, result, posix_spawnp, pid, file, actions, attributes, argv, envp);
}

INTERPOSED int system(const char *command)
{
	return START(SHELL, result < 0, system, command);
}

INTERPOSED FILE *popen(const char *command, const char *mode)
{
	return START(SHELL, !result, popen, command, mode);
}
