// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/module.h"
#include "cli/options.h"
#include "level_zero/loader.h"
#include "report.h"

static bool confirm;
static const char *peer_name;

static const struct pp_option options[] = {
	{ "confirm", NULL,
	  "Also have a peer read each range, which proves its offset by content. This needs "
	  "root and the module.",
	  .flag = &confirm },
	{ "peer", "PEER", "The device that reads for --confirm: " PEER_FORMS ".",
	  .text = &peer_name },
	{}
};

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

static void check_peer(void)
{
	struct peerprobe_peer *peer;

	load_module_if_installed();
	if (peerprobe_peer_open(peer_name, NULL, &peer))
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

/* An interrupted program may end well, and then what was judged so far stands. */
static int status_by_findings(json_object *summary)
{
	if (pp_get_number(summary, "findings"))
		return PP_EXIT_FAIL;
	return pp_get_number(summary, "judged") ? PP_EXIT_PASS : PP_EXIT_SKIP;
}

static int trace_main(struct invocation *call)
{
	struct output output = call->output;
	char path[PATH_MAX], log_path[64];
	struct pp_trace_log *log;
	json_object *report;
	int status;

#ifdef PP_NO_LEVEL_ZERO
	/* This build has no tracer. The loader's message says how to get one. */
	if (pp_ze_load())
		die("%s", peerprobe_error());
#endif
	if (!call->operand_count)
		die("say what to run, as in 'peerprobe trace -- ./app'");
	if (peer_name && !confirm)
		die("--peer is of no use without --confirm; add that");
	if (output.path) {
		expand(output.path, path);
		output.path = path;
	}
	output.text_to_stderr = true;
	output_prepare(&output);
	if (confirm)
		check_peer();

	if (pp_trace_log_create(&log, log_path, sizeof(log_path)))
		die("%s", peerprobe_error());
	log->confirm = confirm;
	snprintf(log->peer, sizeof(log->peer), "%s", peer_name ?: "");
	setenv(PP_TRACE_LOG, log_path, 1);
	preload_tracer();

	status = supervise(call->operands);
	report = pp_trace_report(log, call->operands, status);
	pp_put_flag(report, "complete", !stopped);
	output_write(&output, &pp_trace_command.report, report);
	status = status ?: status_by_findings(pp_get(report, "summary"));
	json_object_put(report);
	return status;
}

const struct pp_command pp_trace_command = {
	.name = "trace",
	.summary = "judge an unmodified program's RDMA registrations",
	.description = "Run an unmodified program and its children, and judge each dma-buf that "
		       "they register with a NIC. It needs neither root nor the module.",
	.notes = "A report in text goes to standard error. In the name after -o, %h stands for "
		 "the host, %p for the pid and %r for the rank. If the program's exit status is "
		 "not 0, that is the exit status. Otherwise it is 1 if there are findings, and 4 "
		 "if no registration was judged.",
	.options = options,
	.operands = PP_OPERAND_PROGRAM,
	.operand_usage = "-- PROGRAM [ARGUMENT...]",
	.main = trace_main,
	.report = { pp_trace_schema, pp_trace_cases, pp_trace_text,
		    .html = { pp_trace_summary, .findings = true } },
	.merge = pp_trace_merge,
};
