// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/exit.h"
#include "harness/sweep.h"
#include "level_zero/fd_watch.h"
#include "names.h"
#include "report.h"
#include "rounds.h"
#include "runner.h"

struct line {
	int socket;
	char answer; /* the last, or 0 to stop */
	bool lost; /* a case ended the run */
};

static bool send_text(int socket, enum runner_packet type, const char *text)
{
	char first = (char)type;
	struct iovec parts[] = { { &first, 1 }, { (void *)text, strlen(text) } };
	struct msghdr packet = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	return TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) > 0;
}

/* Frees @object. If it cannot be sent whole, the run ends, and so cannot pass without it. */
static void send_json(int socket, enum runner_packet type, json_object *object)
{
	const char *text = object ? json_object_to_json_string_ext(object, JSON_C_TO_STRING_PLAIN) :
				    NULL;

	if (!text || pp_json_losses() || !send_text(socket, type, text))
		exit(EXIT_FAILURE);
	json_object_put(object);
}

static bool record(void *context, const struct pp_result *result)
{
	struct line *line = context;

	line->lost |= result->ends_run;
	send_json(line->socket, RUNNER_RESULT, pp_check_report_result(result));
	return true;
}

/* The answer comes once the case's name is on the disk. */
static bool begin(void *context, const struct pp_result *result)
{
	struct line *line = context;

	send_json(line->socket, RUNNER_BEGIN, pp_check_report_running(result));
	if (TEMP_FAILURE_RETRY(recv(line->socket, &line->answer, 1, 0)) <= 0)
		line->answer = '\0';
	return line->answer == RUNNER_GO_ON;
}

static void tell_of_round(void *context, json_object *soak)
{
	send_json(((struct line *)context)->socket, RUNNER_ROUND, soak);
}

/* Every device that could have been chosen, so that the report can name those that were not. */
static size_t list_candidates(json_object *report, const char *key,
			      int (*list)(size_t index, char *name))
{
	json_object *names = pp_get(pp_get(pp_get(report, "machine"), "candidates"), key);
	char name[PEERPROBE_NAME_SIZE];

	for (size_t i = 0; !list(i, name); i++)
		pp_push_text(names, "%s", name);
	return pp_length(names);
}

/* These lie in several dma-bufs, and have cases for each. */
static bool has_joined_memory(const struct pp_plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++)
		if (pp_sources[plan->sources.items[i]].ops == &pp_virtual_ops)
			return true;
	return false;
}

static void list_load_peers(json_object *report, const struct pp_load *load)
{
	for (size_t i = 0; i < load->count; i++) {
		const struct pp_candidate *peer = &load->processes[i].order.peer;
		json_object *item;

		if (!*peer->name)
			continue;
		item = pp_push_object(pp_get(report, "load_peers") ?:
					      pp_put_array(report, "load_peers"));
		pp_put_text(item, "name", peer->name);
		pp_put_text(item, "address", peer->address.text);
	}
}

static void send_head(int socket, struct pp_check *check, const struct check_request *request,
		      const struct pp_load *load)
{
	json_object *report = pp_check_report_create(check);
	size_t gpus = 0;

	if (check->route_count && check->workspaces[0].gpu)
		gpus = list_candidates(report, "devices", peerprobe_gpu_list);
	if (check->route_count)
		list_candidates(report, "peers", peerprobe_peer_list);
	list_load_peers(report, load);
	if (request->sweeps && check->route_count)
		pp_put_number(pp_put_object(report, PP_SWEEP), "vram_size",
			      pp_known(pp_sweep_whole(check->routes->gpu)));
	/* With several GPUs or tiles, it is the run that shows which cases there are. */
	if (gpus <= 1 && !request->sweeps && !request->loads && !has_joined_memory(&check->plan))
		pp_put_number(report, "planned", pp_known(count_cases(check)));
	send_json(socket, RUNNER_HEAD, report);
}

static bool run_check(int socket, struct pp_check *check, const struct check_request *request,
		      struct pp_load *load)
{
	struct line line = { socket };

	if (check->route_count && *check->given.notice)
		complain("%s", check->given.notice);
	if (check->route_count)
		pp_load_start(load, check);
	send_head(socket, check, request, load);
	return !check->route_count ||
	       run_rounds(check, request, load, &(struct pp_sink){ record, &line, begin },
			  tell_of_round) ||
	       (line.answer == RUNNER_TIME_IS_UP && !line.lost);
}

void run_cases(int socket, const struct check_request *request)
{
	const struct pp_check_options *options = &request->options;
	static struct pp_check check;
	static struct pp_load load;
	int err = pp_load_fork(&load, request->loads);

	pp_fd_watch_start();
	err = err ?: pp_check_init(&check, options);
	/* A machine that has lost its NIC must fail the gate, and not vanish from the fleet. */
	if (err && err != -ENODEV && request->requires_p2p && pp_check_is_unfit(err)) {
		snprintf(check.refusals[check.refusal_count++].message,
			 sizeof(check.refusals->message), "%s", peerprobe_error());
		err = -ENODEV;
	}
	if (!err && !check.plan.isolated && !check.plan.pools_forced)
		err = need_known_cases(&check);
	if (err && err != -ENODEV)
		send_text(socket, RUNNER_ERROR, peerprobe_error());
	else
		send_text(socket,
			  run_check(socket, &check, request, &load) ? RUNNER_COMPLETE :
								      RUNNER_STOPPED,
			  "");
	pp_load_stop(&load);
	pp_check_fini(&check);
	exit(EXIT_SUCCESS);
}
