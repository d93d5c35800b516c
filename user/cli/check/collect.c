// SPDX-License-Identifier: MIT
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/wording.h"
#include "cli/exit.h"
#include "cli/stop.h"
#include "collect.h"
#include "harness/child.h"
#include "harness/trouble.h"
#include "report.h"
#include "runner.h"
#include "summary.h"

#define GLANCE_MS 200
/* For a runner that should be ending. Longer than the module waits for an engine. */
#define PATIENCE_NS (UINT64_C(15) * PP_NS_PER_SECOND)
#define FEW_FDS 64

struct runner {
	const struct pp_roll *roll;
	struct recorder *recorder;
	shares_time_fn *shares_time;
	uint64_t duration_ns; /* of the soak, from the recorder's start; or 0 */
	int pid;
	int socket;
	int status; /* as waitpid() gives it */
	bool killed; /* by us */

	/* What it has sent. */
	bool has_gpu;
	enum runner_packet last_packet; /* or 0 */
	bool named_a_loss;
	char error[1024];
};

static int fork_runner(struct runner *runner, const struct check_request *request)
{
	signal(SIGCHLD, SIG_DFL);
	runner->pid = pp_fork_child(&runner->socket);
	if (runner->pid)
		return runner->pid < 0 ? runner->pid : 0;

	/* We tell it when to stop. */
	signal(SIGINT, SIG_IGN);
	signal(SIGTERM, SIG_IGN);
	signal(SIGHUP, SIG_IGN);
	/* The runtime prints its last words on standard output, where a report may go. */
	dup2(STDERR_FILENO, STDOUT_FILENO);
	run_cases(runner->socket, request);
}

static json_object *parse(const char *text)
{
	json_object *object = json_tokener_parse(text);

	if (!object)
		die("cannot keep the results: %s", pp_strerror(-ENOMEM));
	return object;
}

static void add_result(struct runner *runner, json_object *result)
{
	runner->named_a_loss |= pp_text_is(result, "kind", pp_kinds[PP_GPU_LOST].name) ||
				pp_text_is(result, "kind", pp_kinds[PP_PEER_LOST].name);
	recorder_result(runner->recorder, result);
}

/* The first round always ends, so that every case has run. */
static void answer_begin(struct runner *runner, json_object *running)
{
	struct recorder *recorder = runner->recorder;
	bool time_is_up = runner->duration_ns && recorder->round > 1 &&
			  pp_now_ns() - recorder->start_ns >= runner->duration_ns;
	char answer = time_is_up ? RUNNER_TIME_IS_UP : RUNNER_GO_ON;

	recorder_begin(recorder, running);
	if (!stopped_by)
		send(runner->socket, &answer, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void end_round(struct runner *runner, json_object *soak)
{
	if (runner->shares_time && runner->shares_time(runner->recorder->report))
		runner->duration_ns /= 2;
	runner->shares_time = NULL;
	recorder_round(runner->recorder, soak);
}

/* False if no packet is waiting. */
static bool receive(struct runner *runner)
{
	static char packet[RUNNER_PACKET_SIZE + 1];
	ssize_t length = recv(runner->socket, packet, RUNNER_PACKET_SIZE, MSG_DONTWAIT);

	if (length <= 0)
		return false;
	packet[length] = '\0';
	if (*packet == RUNNER_HEAD)
		runner->has_gpu = recorder_head(runner->recorder, parse(packet + 1));
	else if (*packet == RUNNER_BEGIN)
		answer_begin(runner, parse(packet + 1));
	else if (*packet == RUNNER_ROUND)
		end_round(runner, parse(packet + 1));
	else if (*packet == RUNNER_RESULT)
		add_result(runner, parse(packet + 1));
	else
		runner->last_packet = (unsigned char)*packet;
	if (*packet == RUNNER_ERROR)
		pp_append(runner->error, sizeof(runner->error), "%s", packet + 1);
	return true;
}

/* The address of a GPU that has gone: one of the run's, or any if the run has none. Or NULL. */
static const char *unbound_gpu(const struct runner *runner)
{
	json_object *used = pp_get(pp_get(runner->recorder->report, "machine"), "devices");
	const struct pp_roll *roll = runner->roll;

	for (size_t i = 0; i < (pp_length(used) ?: roll->count); i++) {
		const char *address = pp_length(used) ? pp_get_text(pp_item(used, i), "address") :
							roll->entries[i].address.text;

		if (pp_roll_misses(roll, address))
			return address;
	}
	return NULL;
}

static bool should_be_ending(const struct runner *runner)
{
	return runner->last_packet || runner->named_a_loss || unbound_gpu(runner);
}

/* A runner that even SIGKILL does not end is stuck in the kernel, and is left behind. */
static void listen_until_gone(struct runner *runner)
{
	struct pollfd ready = { runner->socket, POLLIN };
	uint64_t heard_ns = pp_now_ns();
	bool is_told = false;

	while (!waitpid(runner->pid, &runner->status, WNOHANG)) {
		if (stopped_by && !is_told) {
			shutdown(runner->socket, SHUT_WR);
			is_told = true;
			heard_ns = pp_now_ns();
		}
		if (poll(&ready, 1, ready.fd < 0 ? 1 : GLANCE_MS) > 0) {
			ready.fd = receive(runner) ? ready.fd : -1;
			heard_ns = pp_now_ns();
			continue;
		}
		recorder_glance(runner->recorder);
		if (pp_now_ns() - heard_ns > PATIENCE_NS && (is_told || should_be_ending(runner))) {
			if (runner->killed)
				break;
			runner->killed = !kill(runner->pid, SIGKILL);
			heard_ns = pp_now_ns();
		}
	}
	while (receive(runner))
		;
}

static void found_crash(struct pp_finding *finding, int status)
{
	struct rlimit fds = {}, space = {};

	if (WIFSIGNALED(status))
		pp_found_fault(finding, PP_CRASHED, "the process that runs the cases died of SIG%s",
			       sigabbrev_np(WTERMSIG(status)) ?: "RT");
	else
		pp_found_fault(finding, PP_CRASHED,
			       "the process that runs the cases quit with status %d",
			       WEXITSTATUS(status));

	/* The runtime aborts where it cannot allocate or open something. */
	getrlimit(RLIMIT_NOFILE, &fds);
	getrlimit(RLIMIT_AS, &space);
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
		pp_add_detail(finding, "the kernel does that when it runs out of memory");
		finding->remedy = "see the kernel log; if memory ran out, choose a smaller --size";
	} else if (fds.rlim_cur < FEW_FDS) {
		pp_add_detail(finding,
			      "it may have run out of file descriptors, of which it had %ju",
			      (uintmax_t)fds.rlim_cur);
		finding->remedy = "raise 'ulimit -n', and run again";
	} else if (space.rlim_cur != RLIM_INFINITY) {
		pp_add_detail(finding, "it may have run out of address space, of which it had %s",
			      pp_size_text(space.rlim_cur).text);
		finding->remedy = "raise 'ulimit -v', and run again";
	}
}

/* False if the runner had no chance to say that something was wrong. */
static bool ended_well(const struct runner *runner, struct pp_finding *finding)
{
	if (runner->named_a_loss)
		return true;
	if (unbound_gpu(runner))
		pp_found_gpu_unbound(finding, unbound_gpu(runner));
	else if (!runner->killed && runner->last_packet != RUNNER_ERROR &&
		 (runner->status || !runner->last_packet))
		found_crash(finding, runner->status);
	else if (runner->killed && !runner->last_packet)
		pp_found_fault(finding, PP_UNFINISHED,
			       "the run was told to stop, and its case had not ended 15 s later");
	return finding->verdict == PP_PASS;
}

int collect_results(const struct check_request *request, struct recorder *recorder,
		    shares_time_fn *shares_time)
{
	struct runner runner = { &request->options.roll, recorder, shares_time,
				 request->duration_ns };
	struct pp_finding end = {};
	int err = fork_runner(&runner, request);
	bool well;

	if (err)
		return err;
	listen_until_gone(&runner);
	close(runner.socket);

	well = ended_well(&runner, &end);
	if (well && runner.last_packet == RUNNER_ERROR)
		return pp_fail(-EINVAL, "%s", runner.error);
	if (!recorder->report)
		recorder_head(recorder, pp_check_report_create(NULL));
	/* The runner came to its end, so no case was at hand. */
	if (runner.last_packet)
		pp_put_flag(pp_get(recorder->report, "running"), "ended", true);
	if (!well && runner.last_packet == RUNNER_COMPLETE)
		pp_add_detail(&end, "every case had run by then");
	if (!well)
		recorder_result(recorder, pp_check_report_bad_end(recorder->report, &end));
	if (runner.killed)
		pp_push_text(pp_get(recorder->report, "notes"),
			     "the process that runs the cases did not end, and was killed");
	if (!well || runner.last_packet != RUNNER_COMPLETE)
		return COLLECTED_PART;
	return runner.has_gpu ? COLLECTED_ALL : COLLECTED_NO_GPU;
}
