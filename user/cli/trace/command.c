// SPDX-License-Identifier: MIT
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "report.h"

static const char usage[] =
	"Usage: peerprobe trace [OPTION...] -- PROGRAM [ARGUMENT...]\n"
	"Run a program and its children, and judge each dma-buf that they register with a NIC.\n"
	"It needs neither root nor the module, and changes nothing in the program.\n"
	"\n"
	"  --confirm          also have a peer read each range; needs root and the module\n"
	"  --peer PEER        the peer for --confirm\n"
	"  --format FORMAT    text, on standard error; json, ktap, junit or html\n"
	"  -o, --output FILE  write the report there; %h is the host, %p the pid, %r the rank\n"
	"  -v, --verbose      show every finding\n"
	"\n"
	"The exit status is the program's if that is not 0; else 1 with findings, and 4 if\n"
	"no registration was judged.\n";

static const struct option options[] = { { "confirm", no_argument, NULL, 'c' },
					 { "peer", required_argument, NULL, 'p' },
					 {} };

static const int forwarded[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };
static pid_t program;
static volatile sig_atomic_t stopped;

static void expand(const char *pattern, char path[PATH_MAX])
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	*path = '\0';
	for (const char *at = pattern; *at; at++) {
		if (*at != '%' || *++at == '%')
			pp_append(path, PATH_MAX, "%c", *at);
		else if (*at == 'h')
			pp_append(path, PATH_MAX, "%s", host);
		else if (*at == 'p')
			pp_append(path, PATH_MAX, "%d", getpid());
		else if (*at == 'r')
			pp_append(path, PATH_MAX, "%" PRId64, pp_trace_rank().value);
		else
			die("-o: unknown '%%%.1s' in '%s'; choose from: %%h, %%p, %%r, %%%%", at,
			    pattern);
	}
}

/* Last, so that the program's own preloads, such as a sanitizer's, keep their place. */
static void preload_tracer(void)
{
	const char *others = getenv("LD_PRELOAD") ?: "";
	char self[PATH_MAX] = "", tracer[PATH_MAX], *list;

	if (!realpath("/proc/self/exe", self))
		die("cannot find my own files: %s", strerror(errno));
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

static void check_peer(const char *name)
{
	struct peerprobe_peer *peer;

	load_module_if_installed();
	if (peerprobe_peer_open(name, NULL, &peer))
		die("--confirm: %s", peerprobe_error());
	peerprobe_peer_close(peer);
}

/* What the terminal sends has reached the program already. */
static void forward(int number, siginfo_t *info, void *context)
{
	if (number != SIGUSR1 && number != SIGUSR2)
		stopped = true;
	if (info->si_code != SI_KERNEL)
		kill(program, number);
}

/* Returns the program's status as a shell gives it. We outlive it, so as to report. */
static int supervise(char **argv)
{
	struct sigaction action = { .sa_sigaction = forward, .sa_flags = SA_SIGINFO };
	posix_spawnattr_t attributes;
	sigset_t all, mask;
	int status;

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
		die("lost '%s': %s", argv[0], strerror(errno));
	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		signal(forwarded[i], SIG_IGN);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int trace_main(int argc, char **argv)
{
	struct output output = { .text_to_stderr = true };
	char path[PATH_MAX], log_path[64];
	const char *peer = NULL;
	struct pp_trace_log *log;
	bool confirm = false;
	json_object *report;
	int key, status;

	while ((key = next_option(argc, argv, options, usage, &output)) != -1) {
		confirm |= key == 'c';
		peer = key == 'p' ? optarg : peer;
	}
	if (optind == argc)
		die("say what to run, as in 'peerprobe trace -- ./app'");
	if (peer && !confirm)
		die("--peer is of no use without --confirm; add that");
	if (output.path) {
		expand(output.path, path);
		output.path = path;
	}
	output_prepare(&output);
	if (confirm)
		check_peer(peer);

	if (pp_trace_log_create(&log, log_path, sizeof(log_path)))
		die("%s", peerprobe_error());
	log->confirm = confirm;
	snprintf(log->peer, sizeof(log->peer), "%s", peer ?: "");
	setenv(PP_TRACE_LOG, log_path, 1);
	preload_tracer();

	status = supervise(argv + optind);
	report = pp_trace_report(log, argv + optind, status);
	pp_put_flag(report, "complete", !stopped);
	output_write(&output, report);
	status = status ?: (int)pp_trace_status(report);
	json_object_put(report);
	return status;
}
