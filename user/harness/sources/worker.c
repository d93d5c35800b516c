// SPDX-License-Identifier: MIT
/* Start, ask and stop workers. No wait for one is without a time-out. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/wording.h"
#include "source.h"
#include "worker.h"

#define ANSWER_TIMEOUT_MS 20000
#define EXIT_TIMEOUT_MS 3000
#define FOREVER (-1)

union fd_control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static int send_message(int socket, struct pp_message *message)
{
	struct iovec data = { message, sizeof(*message) };
	struct msghdr packet = { .msg_iov = &data, .msg_iovlen = 1 };
	union fd_control control = { { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	ssize_t sent;

	if (message->has_fd) {
		memcpy(CMSG_DATA(&control.header), &message->fd, sizeof(int));
		packet.msg_control = &control;
		packet.msg_controllen = sizeof(control);
	}
	sent = sendmsg(socket, &packet, MSG_NOSIGNAL | MSG_DONTWAIT);
	if (message->has_fd)
		close(message->fd);
	message->has_fd = false;
	return sent == sizeof(*message) ? 0 : -EPIPE;
}

static int receive_message(int socket, struct pp_message *message, int timeout_ms)
{
	struct iovec data = { message, sizeof(*message) };
	union fd_control control = {};
	struct msghdr packet = { NULL, 0, &data, 1, &control, sizeof(control) };
	struct pollfd wait = { socket, POLLIN };

	if (!TEMP_FAILURE_RETRY(poll(&wait, 1, timeout_ms)))
		return -ETIMEDOUT;
	if (recvmsg(socket, &packet, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) != sizeof(*message))
		return -EPIPE;
	message->has_fd = packet.msg_controllen && control.header.cmsg_type == SCM_RIGHTS;
	if (message->has_fd)
		memcpy(&message->fd, CMSG_DATA(&control.header), sizeof(int));
	return 0;
}

static void run_worker(int socket, uint8_t *window)
{
	struct pp_message message;

	while (!receive_message(socket, &message, FOREVER)) {
		message.err = pp_worker_serve(&message, window);
		snprintf(message.error, sizeof(message.error), "%s", peerprobe_error());
		send_message(socket, &message);
	}
}

/* Each request brings a socket, and the answer is the pid of the worker that listens on it. */
static void run_spawner(int socket, uint8_t *window)
{
	struct pp_message message;

	/* Ctrl-C reaches the whole group, and the case at hand is still to finish. */
	signal(SIGINT, SIG_IGN);
	signal(SIGCHLD, SIG_IGN);
	while (!receive_message(socket, &message, FOREVER) && message.has_fd) {
		message.number = fork();
		if (!message.number) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			close(socket);
			run_worker(message.fd, window);
			return;
		}
		message.err = message.number < 0 ? -EAGAIN : 0;
		snprintf(message.error, sizeof(message.error), "cannot fork: %s", strerror(errno));
		close(message.fd);
		message.has_fd = false;
		send_message(socket, &message);
	}
}

static int make_sockets(int sockets[2])
{
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		return pp_fail(-EMFILE, "cannot make a socket: %s", pp_strerror(-errno));
	return 0;
}

static int start_spawner(struct pp_workers *workers)
{
	int sockets[2], pid, err = make_sockets(sockets);

	if (err)
		return err;
	pid = fork();
	if (!pid) {
		close(sockets[0]);
		run_spawner(sockets[1], workers->window);
		_exit(0);
	}
	if (pid < 0) {
		err = pp_fail(-EAGAIN, "cannot fork: %s", strerror(errno));
		close(sockets[0]);
	} else {
		workers->spawner = (struct pp_worker){ sockets[0], pid };
	}
	close(sockets[1]);
	return err;
}

int pp_workers_create(struct pp_workers **created)
{
	struct pp_workers *workers = malloc(sizeof(*workers));
	int err;

	if (!workers)
		return pp_no_memory();
	*workers = (struct pp_workers){ { -1 }, { -1 }, { -1 } };
	workers->window = mmap(NULL, PP_SCRATCH_SIZE, PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	err = workers->window == MAP_FAILED ? pp_no_memory() : start_spawner(workers);
	if (err)
		pp_workers_destroy(workers);
	else
		*created = workers;
	return err;
}

void pp_workers_destroy(struct pp_workers *workers)
{
	if (!workers)
		return;
	pp_worker_stop(&workers->receiver);
	pp_worker_stop(&workers->exporter);
	pp_worker_stop(&workers->spawner);
	if (workers->window != MAP_FAILED)
		munmap(workers->window, PP_SCRATCH_SIZE);
	free(workers);
}

int pp_worker_start(struct pp_workers *workers, struct pp_worker *worker)
{
	struct pp_message message = { .flags = workers->layout, .gpu = workers->gpu };
	int sockets[2], err;

	if (worker->socket >= 0)
		return 0;
	err = make_sockets(sockets);
	if (err)
		return err;
	message.has_fd = true;
	message.fd = sockets[1];
	err = pp_worker_call(&workers->spawner, PP_DO_START, &message);
	if (err) {
		close(sockets[0]);
		return err;
	}
	*worker = (struct pp_worker){ sockets[0], message.number };
	err = pp_worker_call(worker, PP_DO_START, &message);
	if (err)
		pp_worker_stop(worker);
	return err;
}

/* We reap the spawner, and it reaps the workers. */
static bool wait_until_gone(int pid)
{
	for (int waited = 0; waited < EXIT_TIMEOUT_MS; waited++) {
		if (waitpid(pid, NULL, WNOHANG) == pid || kill(pid, 0))
			return true;
		usleep(1000);
	}
	return false;
}

void pp_worker_stop(struct pp_worker *worker)
{
	if (worker->socket < 0)
		return;
	close(worker->socket);
	worker->socket = -1;
	if (!wait_until_gone(worker->pid) && !kill(worker->pid, SIGKILL))
		wait_until_gone(worker->pid);
}

int pp_worker_call(struct pp_worker *worker, enum pp_request request, struct pp_message *message)
{
	int err;

	message->request = request;
	err = send_message(worker->socket, message);
	err = err ?: receive_message(worker->socket, message, ANSWER_TIMEOUT_MS);
	if (!err)
		return message->err ? pp_fail(message->err, "%s", message->error) : 0;

	pp_worker_stop(worker);
	if (err == -ETIMEDOUT)
		return pp_fail(err, "the other process gave no answer in %d s",
			       ANSWER_TIMEOUT_MS / 1000);
	return pp_fail(err, "the other process has died");
}
