// SPDX-License-Identifier: MIT
/* Hand the command to the guest, and stand in for it on the host until it ends. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>
#include <unistd.h>

#include "base/util.h"
#include "base/wording.h"
#include "lab.h"

#define RUNNING (-1)

struct job {
	const struct lab *lab;
	const struct machine *machine;
	bool booted;
	bool wants_input;
	bool signalled;
	bool explained;
	unsigned int kernel_warnings;
};

static const char *const environment[] = {
	"PATH=/usr/local/bin:/usr/sbin:/usr/bin",
	"HOME=/root",
	/* Direct submission needs an engine that keeps running, which simgpu's does not. */
	"NEOReadDebugKeys=1",
	"EnableDirectSubmission=0",
	/* Otherwise any use of the compute queues aborts, for want of a shader compiler. */
	"ForcePreemptionMode=3",
	/* Most copies and fills on a compute queue then go to the copy engine, at any size. */
	"ForceCopyOperationOffloadForComputeCmdList=2",
	"OverrideFillCopyOffloadThresholdKb=2147483647",
};

static const char *const inherited[] = { "TERM", "NO_COLOR" };

/* Level Zero makes "out of device memory" or "unknown error" of this refusal. */
/* checkpatch: SPLIT_STRING, since this is a paragraph. */
static const char no_kernels[] =
	"peerprobe-lab: the simulated GPU cannot run compute kernels, whatever error Level Zero "
	"gives for that. On queue group 0 the runtime uses them for images, for fills with a "
	"pattern of more than 1 byte, and for copies of more than 8 KiB from VRAM to VRAM. Such "
	"a copy works on the copy-only group, or with NodeOrdinal=1 in the environment.";

static struct termios saved_terminal;
static const char *newline = "\n";

static void restore_terminal(void)
{
	tcsetattr(STDIN_FILENO, TCSADRAIN, &saved_terminal);
}

static void make_terminal_raw(void)
{
	struct termios raw;

	tcgetattr(STDIN_FILENO, &saved_terminal);
	atexit(restore_terminal);
	raw = saved_terminal;
	cfmakeraw(&raw);
	newline = "\r\n";
	tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

static void send_text(int port, enum frame_type type, const char *text)
{
	if (frame_send_text(port, type, text) == -E2BIG)
		die("an argument is longer than %d bytes; put it in a file", FRAME_MAX - 1);
}

static void send_and_free(int port, enum frame_type type, char *text)
{
	send_text(port, type, text);
	free(text);
}

static void send_start(const struct lab *lab, int port)
{
	struct terminal terminal = {};
	struct winsize size;

	for (int fd = 0; fd < 3; fd++) {
		terminal.is_terminal[fd] = !ioctl(fd, TIOCGWINSZ, &size);
		if (terminal.is_terminal[fd]) {
			terminal.rows = size.ws_row;
			terminal.columns = size.ws_col;
		}
	}
	/* Only a shell takes over the keyboard; otherwise Ctrl-C stays ours. */
	if (lab->command || !terminal.is_terminal[STDOUT_FILENO])
		terminal.is_terminal[STDIN_FILENO] = false;
	if (terminal.is_terminal[STDIN_FILENO])
		make_terminal_raw();
	frame_send(port, FRAME_START, &terminal, sizeof(terminal));
}

static void send_job(const struct lab *lab, int port)
{
	static char *const shell[] = { "bash", NULL };

	for (char *const *word = lab->command ?: shell; *word; word++)
		send_text(port, FRAME_ARGUMENT, *word);
	for (size_t i = 0; i < ARRAY_SIZE(environment); i++)
		send_text(port, FRAME_ENVIRONMENT, environment[i]);
	for (size_t i = 0; i < ARRAY_SIZE(inherited); i++)
		if (getenv(inherited[i]))
			send_and_free(port, FRAME_ENVIRONMENT,
				      format_string("%s=%s", inherited[i], getenv(inherited[i])));
	if (lab->runtime) {
		/* The loader then never falls back to the guest's own. */
		send_and_free(port, FRAME_ENVIRONMENT,
			      format_string("ZE_ENABLE_ALT_DRIVERS=%s", lab->runtime));
		send_and_free(port, FRAME_ENVIRONMENT,
			      format_string("LD_LIBRARY_PATH=%s", lab->runtime_directory));
	}
	send_and_free(port, FRAME_MODULE_OPTIONS, format_string("simgpu model=%s", lab->gpu_model));
	if (lab->fault)
		send_and_free(port, FRAME_MODULE_OPTIONS,
			      format_string("simfault kind=%s", lab->fault));
	for (int i = 0; i < lab->share_count; i++)
		send_text(port,
			  lab->shares[i].writable ? FRAME_SHARE_WRITABLE : FRAME_SHARE_READ_ONLY,
			  lab->shares[i].path);
	send_text(port, FRAME_DIRECTORY, lab->directory);
	if (lab->nic)
		frame_send(port, FRAME_NIC, NULL, 0);
	if (lab->own_modules)
		frame_send(port, FRAME_OWN_MODULES, NULL, 0);
	send_start(lab, port);
}

static int guest_stopped(const struct job *job)
{
	machine_show_last_words(job->machine);
	if (!job->booted)
		die("the guest did not boot; the cause should be above");
	fputs("peerprobe-lab: the guest crashed before the command ended\n", stderr);
	return EXIT_GUEST_BROKE;
}

static int command_exited(const struct job *job, const struct frame *frame)
{
	int status;

	memcpy(&status, frame->data, sizeof(status));
	if (!job->kernel_warnings)
		return status;
	fprintf(stderr, "peerprobe-lab: the guest's kernel logged %s\n",
		pp_counted(job->kernel_warnings, "warning line", "warning lines").text);
	return EXIT_GUEST_BROKE;
}

/* The runtime hides why the GPU refused some work, so that is shown even without --strict. */
static void kernel_warned(struct job *job, const char *message)
{
	bool refusal = strstr(message, "simgpu ") && strstr(message, "*ERROR*");

	if (job->lab->strict || refusal)
		fprintf(stderr, "kernel: %s%s", message, newline);
	if (job->lab->strict)
		job->kernel_warnings++;
	if (refusal && strstr(message, "COMPUTE_WALKER") && !job->explained) {
		fprintf(stderr, "%s%s", no_kernels, newline);
		job->explained = true;
	}
}

static int handle_frame(struct job *job)
{
	static struct frame frame;

	if (frame_receive(job->machine->port, &frame))
		return guest_stopped(job);

	switch (frame.type) {
	case FRAME_BOOTED:
		job->booted = true;
		send_job(job->lab, job->machine->port);
		break;
	case FRAME_STDIN_WANTED:
		job->wants_input = true;
		break;
	case FRAME_STDOUT:
	case FRAME_STDERR:
		if (write_all(frame.type == FRAME_STDOUT ? STDOUT_FILENO : STDERR_FILENO,
			      frame.data, frame.length))
			return 128 + SIGPIPE;
		break;
	case FRAME_KERNEL_WARNING:
		kernel_warned(job, frame.data);
		break;
	case FRAME_FAILED:
		machine_show_last_words(job->machine);
		die("%.*s", (int)frame.length, frame.data);
	case FRAME_EXITED:
		return command_exited(job, &frame);
	}
	return RUNNING;
}

static void forward_input(struct job *job)
{
	static char data[FRAME_MAX];
	ssize_t length = read(STDIN_FILENO, data, sizeof(data));

	if (length < 0 && errno == EAGAIN)
		return;
	frame_send(job->machine->port, FRAME_STDIN, data, length > 0 ? length : 0);
	job->wants_input = false;
}

/* The command gets the first signal, to end in its own way. A second one ends the guest. */
static int handle_signal(struct job *job, int signals)
{
	struct signalfd_siginfo info;
	int number;

	if (read(signals, &info, sizeof(info)) < 0)
		return RUNNING;
	number = (int)info.ssi_signo;
	if (number == SIGALRM) {
		machine_show_last_words(job->machine);
		fprintf(stderr, "peerprobe-lab: timed out after %u s; allow more with --timeout\n",
			job->lab->timeout);
		return EXIT_TIMEOUT;
	}
	if (!job->booted || job->signalled || number != SIGINT)
		return 128 + number;
	job->signalled = true;
	frame_send(job->machine->port, FRAME_SIGNAL, &number, sizeof(number));
	return RUNNING;
}

static int catch_signals(void)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGALRM };
	sigset_t set;

	signal(SIGPIPE, SIG_IGN);
	/* In the background, reading the terminal then fails instead of stopping us. */
	signal(SIGTTIN, SIG_IGN);
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC);
}

int run_job(const struct lab *lab, const struct machine *machine)
{
	struct job job = { .lab = lab, .machine = machine };
	int signals = catch_signals(), status = RUNNING;

	alarm(lab->timeout);
	while (status == RUNNING) {
		struct pollfd fds[] = {
			{ .fd = signals, .events = POLLIN },
			{ .fd = job.wants_input ? STDIN_FILENO : -1, .events = POLLIN },
			{ .fd = machine->port, .events = POLLIN },
		};

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents)
			status = handle_signal(&job, signals);
		else if (fds[1].revents)
			forward_input(&job);
		else if (fds[2].revents)
			status = handle_frame(&job);
	}
	return status;
}
