// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/wording.h"
#include "cli/exit.h"
#include "program.h"
#include "unseen.h"

/* How long the program's children get to start or to end, once it has ended itself. */
#define GRACE_NS PP_NS_PER_SECOND
#define GRACE_STEP_MS 10

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
static sigset_t stopping;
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
	if (sigismember(&stopping, number))
		stop_forwarded = true;
	if (info->si_code != SI_KERNEL)
		kill(program, number);
}

/* One that we were told to ignore, as by nohup, is passed on but does not stop the run. */
static void forward_signals(sigset_t *mask)
{
	struct sigaction action = { .sa_sigaction = forward, .sa_flags = SA_SIGINFO }, before;

	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++) {
		int number = forwarded[i];

		sigaction(number, &action, &before);
		sigdelset(mask, number);
		if (before.sa_handler != SIG_IGN && number != SIGUSR1 && number != SIGUSR2)
			sigaddset(&stopping, number);
	}
}

static void wake(int number)
{
}

/*
 * The program gets the signal mask and dispositions that we were started with. posix_spawn()
 * cannot have it ignore SIGCHLD while we do not, and has it ignore glibc's own signals.
 */
static void start(char **argv, const sigset_t *mask)
{
	sighandler_t on_child = signal(SIGCHLD, wake);
	int report[2], error = 0;

	program = pipe2(report, O_CLOEXEC) ? -1 : fork();
	if (program < 0)
		die("cannot run '%s': %s", argv[0], pp_strerror(-errno));
	if (!program) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(argv[0], argv);
		error = errno;
		_exit(write(report[1], &error, sizeof(error)) < 0 ? 126 : 127);
	}
	close(report[1]);
	if (read(report[0], &error, sizeof(error)) > 0)
		die("cannot run '%s': %s", argv[0], pp_strerror(-error));
	close(report[0]);
}

/* Signals are blocked, except for those that @mask lets in while we sleep. */
static int serve_until_exit(const struct pp_trace_owner *owner, const sigset_t *mask)
{
	struct pollfd asked = { owner->socket, POLLIN };
	pid_t ended;
	int status;

	while (!(ended = waitpid(program, &status, WNOHANG)))
		if (ppoll(&asked, 1, NULL, mask) > 0)
			pp_trace_log_serve(owner);
	if (ended < 0)
		die("cannot wait for the program to end: %s", strerror(errno));
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void serve_stragglers(const struct pp_trace_owner *owner)
{
	struct pollfd asked = { owner->socket, POLLIN };
	uint64_t deadline = pp_now_ns() + GRACE_NS;

	while (unseen_count(owner, NULL) && pp_now_ns() < deadline)
		if (poll(&asked, 1, GRACE_STEP_MS) > 0)
			pp_trace_log_serve(owner);
	close(owner->socket);
}

int run_traced(const struct pp_trace_owner *owner, char **argv, bool *stopped)
{
	sigset_t all, mask, asleep;
	int status;

	preload_tracer();
	pp_trace_await(owner->log, PP_STAGE_LOG, argv[0]);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	start(argv, &mask);

	asleep = mask;
	sigdelset(&asleep, SIGCHLD);
	forward_signals(&asleep);
	status = serve_until_exit(owner, &asleep);

	/* One that came as the program ended is still pending. */
	sigpending(&all);
	sigandset(&all, &all, &stopping);
	*stopped = stop_forwarded || !sigisemptyset(&all);
	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		signal(forwarded[i], SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	serve_stragglers(owner);
	return status;
}
