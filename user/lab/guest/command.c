// SPDX-License-Identifier: MIT
/* Run the job's command and carry its standard streams to and from the launcher. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"

/* The two ends of each standard stream. Streams on a terminal share theirs. */
struct streams {
	int ours[3];
	int theirs[3];
};

static void open_streams(struct streams *streams, const struct terminal *terminal)
{
	struct winsize size = { .ws_row = terminal->rows, .ws_col = terminal->columns };
	struct termios settings;
	int master, slave, ends[2];

	must(!openpty(&master, &slave, NULL, NULL, &size), "open a terminal");
	if (!terminal->is_terminal[STDIN_FILENO]) {
		/* The host's terminal is not raw, and adds carriage returns itself. */
		tcgetattr(slave, &settings);
		settings.c_oflag &= ~OPOST;
		tcsetattr(slave, TCSANOW, &settings);
	}

	for (int fd = 0; fd < 3; fd++) {
		if (terminal->is_terminal[fd]) {
			streams->ours[fd] = dup(master);
			streams->theirs[fd] = slave;
		} else {
			must(!pipe(ends), "open a pipe");
			streams->ours[fd] = ends[fd == STDIN_FILENO];
			streams->theirs[fd] = ends[fd != STDIN_FILENO];
		}
		fcntl(streams->ours[fd], F_SETFL, O_NONBLOCK);
	}
}

static void __attribute__((noreturn)) execute(const struct job *job, const struct streams *streams)
{
	char **argv = job->arguments.items;
	sigset_t none;
	int cause;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	for (int fd = 0; fd < 3; fd++)
		dup2(streams->theirs[fd], fd);
	if (job->terminal.is_terminal[STDIN_FILENO])
		ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	closefrom(3);

	execvp(argv[0], argv);
	cause = errno;
	fprintf(stderr, "peerprobe-lab: cannot run %s in the guest: %s\n", argv[0],
		strerror(cause));
	_exit(cause == ENOENT ? 127 : 126);
}

static bool forward_output(int *fd, enum frame_type type)
{
	static char data[FRAME_MAX];
	ssize_t length = read(*fd, data, sizeof(data));

	if (length > 0)
		return !frame_send(launcher, type, data, length);
	if (!length || errno != EAGAIN)
		*fd = -1;
	return false;
}

/* Input that the command has not taken yet. */
static struct {
	char data[FRAME_MAX];
	size_t length;
} input;

static void receive(struct streams *streams, pid_t command)
{
	static struct frame frame;
	int signal_number;

	must(!frame_receive(launcher, &frame), "hear the launcher");
	if (frame.type == FRAME_SIGNAL) {
		memcpy(&signal_number, frame.data, sizeof(signal_number));
		kill(-command, signal_number);
	} else if (frame.length) {
		memcpy(input.data, frame.data, frame.length);
		input.length = frame.length;
	} else {
		close(streams->ours[STDIN_FILENO]);
	}
}

static void forward_input(int fd)
{
	ssize_t done = write(fd, input.data, input.length);

	if (done < 0) {
		if (errno != EAGAIN)
			input.length = 0;
		return;
	}
	input.length -= done;
	memmove(input.data, input.data + done, input.length);
	if (!input.length)
		frame_send(launcher, FRAME_STDIN_WANTED, NULL, 0);
}

/* Reap as init must. Returns the command's status as a shell gives it, or -1 while it runs. */
static int reap(int signals, pid_t command)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	must(read(signals, &info, sizeof(info)) > 0, "wait for the command");
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == command)
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return -1;
}

int run_command(const struct job *job, int kernel_log)
{
	struct streams streams;
	int signals, status = -1;
	sigset_t children;
	pid_t command;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_BLOCK, &children, NULL);
	signals = signalfd(-1, &children, SFD_CLOEXEC);
	open_streams(&streams, &job->terminal);

	command = fork();
	must(command >= 0, "start the command");
	if (!command)
		execute(job, &streams);

	frame_send(launcher, FRAME_STDIN_WANTED, NULL, 0);
	while (status < 0) {
		struct pollfd fds[] = {
			{ .fd = input.length ? streams.ours[0] : -1, .events = POLLOUT },
			{ .fd = streams.ours[1], .events = POLLIN },
			{ .fd = streams.ours[2], .events = POLLIN },
			{ .fd = launcher, .events = POLLIN },
			{ .fd = kernel_log, .events = POLLIN },
			{ .fd = signals, .events = POLLIN },
		};

		poll(fds, sizeof(fds) / sizeof(*fds), -1);
		if (fds[0].revents)
			forward_input(streams.ours[0]);
		if (fds[1].revents)
			forward_output(&streams.ours[1], FRAME_STDOUT);
		if (fds[2].revents)
			forward_output(&streams.ours[2], FRAME_STDERR);
		if (fds[3].revents)
			receive(&streams, command);
		if (fds[4].revents)
			kernel_log_report(kernel_log);
		if (fds[5].revents)
			status = reap(signals, command);
	}

	/* A process left in the background must not keep the output going. */
	kill(-1, SIGKILL);
	while (forward_output(&streams.ours[1], FRAME_STDOUT) ||
	       forward_output(&streams.ours[2], FRAME_STDERR))
		;
	return status;
}
