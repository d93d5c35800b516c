// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "report.h"
#include "runner.h"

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
	int socket = *(int *)context;

	send_json(socket, RUNNER_RESULT, pp_check_report_result(result));
	return recv(socket, &(char){ 0 }, 1, MSG_DONTWAIT);
}

/* Every device that could have been chosen, so that the report can name those that were not. */
static void list_candidates(json_object *report, const char *key,
			    int (*list)(size_t index, char *name))
{
	json_object *names = pp_get(pp_get(pp_get(report, "machine"), "candidates"), key);
	char name[PEERPROBE_NAME_SIZE];

	for (size_t i = 0; !list(i, name); i++)
		pp_push_text(names, "%s", name);
}

static bool run_check(int socket, struct pp_check *check)
{
	json_object *report = pp_check_report_create(check);

	if (check->route_count && check->workspaces[0].gpu)
		list_candidates(report, "devices", peerprobe_gpu_list);
	if (check->route_count)
		list_candidates(report, "peers", peerprobe_peer_list);
	send_json(socket, RUNNER_HEAD, report);
	return pp_check_run(check, &(struct pp_sink){ record, &socket });
}

void run_cases(int socket, const struct pp_check_options *wanted)
{
	static struct pp_check check;
	int err = pp_check_init(&check, wanted);

	if (err && err != -ENODEV)
		send_text(socket, RUNNER_ERROR, peerprobe_error());
	else
		send_text(socket, run_check(socket, &check) ? RUNNER_COMPLETE : RUNNER_STOPPED, "");
	pp_check_fini(&check);
	exit(EXIT_SUCCESS);
}
