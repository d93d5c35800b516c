// SPDX-License-Identifier: MIT
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/exit.h"
#include "program.h"

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
static pid_t program;
static volatile sig_atomic_t stop_forwarded;

/* Last, so that the program's own preloads, such as a sanitizer's, keep their place. */
static void preload_tracer(void)
{
	const char *others = getenv("LD_PRELOAD") ?: "";
	char self[PATH_MAX] = "", tracer[PATH_MAX], *list;

	if (!realpath("/proc/self/exe", self))
		die("cannot find the tracer, because /proc/self/exe cannot be read: %s",
		    strerror(errno));
	snprintf(tracer, sizeof(tracer), "%s/lib/peerprobe/trace.so", dirname(dirname(self)));
	if (access(tracer, R_OK))
		die("%s is missing; run 'make' or install peerprobe again", tracer);
	if (strpbrk(tracer, " :"))
		die("LD_PRELOAD cannot name %s; install peerprobe in a path without ' ' or ':'",
		    tracer);
	if (asprintf(&list, "%s%s%s", others, *others ? ":" : "", tracer) < 0)
		die("out of memory");
	setenv("LD_PRELOAD", list, 1);
	setenv("ZE_ENABLE_TRACING_LAYER", "1", 1);
	free(list);
}

/* What the terminal sends has reached the program already. */
static void forward(int number, siginfo_t *info, void *context)
{
	if (number != SIGUSR1 && number != SIGUSR2)
		stop_forwarded = true;
	if (info->si_code != SI_KERNEL)
		kill(program, number);
}

int run_traced(char **argv, bool *stopped)
{
	struct sigaction action = { .sa_sigaction = forward, .sa_flags = SA_SIGINFO };
	posix_spawnattr_t attributes;
	sigset_t all, mask;
	int status;

	preload_tracer();
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	signal(SIGCHLD, SIG_DFL);
	status = posix_spawnp(&program, argv[0], NULL, &attributes, argv, environ);
	if (status)
		die("cannot run '%s': %s", argv[0], strerror(status));

	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		sigaction(forwarded[i], &action, NULL);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (TEMP_FAILURE_RETRY(waitpid(program, &status, 0)) < 0)
		die("cannot wait for '%s' to end: %s", argv[0], strerror(errno));
	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		signal(forwarded[i], SIG_IGN);
	*stopped = stop_forwarded;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
