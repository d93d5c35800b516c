// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "load.h"
#include "peer/candidates.h"

const char *const pp_load_names[] = { "gpu", "vram", "peers", NULL };

static int fork_one(struct pp_load *load, enum pp_load_kind kind)
{
	int socket = -1, pid = pp_fork_child(&socket);

	if (pid < 0)
		return pid;
	if (!pid)
		pp_load_serve(socket);
	load->processes[load->count++] = (struct pp_load_process){ { kind }, pid, socket };
	return 0;
}

int pp_load_fork(struct pp_load *load, unsigned int kinds)
{
	int err = 0;

	load->count = 0;
	for (int i = 0; !err && i < PP_MAX_LOADS; i++)
		if (kinds & 1U << pp_min(i, PP_LOAD_PEERS))
			err = fork_one(load, pp_min(i, PP_LOAD_PEERS));
	return err;
}

/* A failure outweighs a pass, and that a skip. */
static void take_news(struct pp_load_process *process, const struct pp_finding *finding)
{
	enum pp_verdict before = process->result.finding.verdict;

	if (!process->has_news || before == PP_SKIP ||
	    (before == PP_PASS && finding->verdict == PP_FAIL))
		process->result.finding = *finding;
	process->has_news = true;
	pp_end_case(&process->result);
}

static void bury(struct pp_load_process *process)
{
	struct pp_finding finding;
	int status = 0;

	close(process->socket);
	process->socket = -1;
	waitpid(process->pid, &status, 0);
	if (!status)
		return;
	pp_found_fault(&finding, PP_CRASHED, "the process of this load died");
	take_news(process, &finding);
}

/* False if nothing is waiting, or the process has gone. */
static bool receive(struct pp_load_process *process, struct pp_finding *finding, int flags)
{
	ssize_t length;

	if (process->socket < 0)
		return false;
	length = TEMP_FAILURE_RETRY(recv(process->socket, finding, sizeof(*finding), flags));
	if (!length || (length < 0 && errno != EAGAIN))
		bury(process);
	return length == sizeof(*finding);
}

static void name(struct pp_load_process *process)
{
	const struct pp_load_order *order = &process->order;
	struct pp_result *result = &process->result;

	*result = pp_result_of_run("load/");
	pp_append(result->name, sizeof(result->name), "%s%s%s", pp_load_names[order->kind],
		  *order->peer.name ? "@" : "", order->peer.name);
	result->peer = order->peer.name;
	result->start_ns = pp_now_ns();
	process->has_news = false;
}

static void skip(struct pp_load_process *process, const char *remedy, const char *reason)
{
	name(process);
	pp_found_skip(&process->result.finding, PP_KIND_NONE, remedy, "%s", reason);
	process->has_news = true;
}

/* False if it could not open its devices. */
static bool give_order(struct pp_load_process *process, const struct pp_check *check)
{
	struct pp_finding opened;

	name(process);
	process->order.gpu = check->routes->gpu->name;
	process->order.key = pp_data_key(check->plan.seed, process->result.name);
	send(process->socket, &process->order, sizeof(process->order), MSG_NOSIGNAL);
	if (!receive(process, &opened, 0) || opened.verdict == PP_PASS)
		return true;
	take_news(process, &opened);
	return false;
}

static bool could_be_other_peer(const struct pp_check *check, const struct pp_candidate *candidate)
{
	return candidate->type != PP_PEER_FUNCTION && !candidate->unlikely &&
	       strcmp(candidate->name, check->peers[0]->id.name) != 0 &&
	       strcmp(candidate->address.text, check->routes->gpu->address.text) != 0;
}

/* @first and the processes after it are for peers. */
static void start_peers(struct pp_load *load, struct pp_load_process *first,
			const struct pp_check *check)
{
	struct pp_load_process *next = first;
	struct pp_candidates list = {};

	if (!pp_candidates_list("", &list))
		pp_candidates_add_gpus(&list);
	for (size_t i = 0; i < list.count && next < load->processes + load->count; i++) {
		if (!could_be_other_peer(check, &list.items[i]))
			continue;
		next->order.peer = list.items[i];
		if (give_order(next, check))
			next++;
		else
			*next = (struct pp_load_process){ { PP_LOAD_PEERS },
							  next->pid,
							  next->socket };
	}
	free(list.items);
	/* A run with the other GPUs hidden only adds to one that had them. */
	if (next == first && !check->plan.isolated)
		skip(first, "leave out --full, which takes every channel, or 'peers'",
		     "no other DMA channel, NIC or GPU is free to make a load");
}

void pp_load_start(struct pp_load *load, const struct pp_check *check)
{
	for (size_t i = 0; i < load->count; i++) {
		struct pp_load_process *process = &load->processes[i];

		if (!*check->routes->gpu->name.text)
			skip(process, "leave out --load",
			     "a load needs a GPU that Level Zero has opened");
		else if (process->order.kind == PP_LOAD_PEERS)
			start_peers(load, process, check);
		else
			give_order(process, check);
		if (process->order.kind == PP_LOAD_PEERS)
			break;
	}
}

static void drain(struct pp_load_process *process, int flags)
{
	struct pp_finding finding;

	while (receive(process, &finding, flags))
		take_news(process, &finding);
}

void pp_load_report(struct pp_load *load, const struct pp_sink *sink)
{
	for (size_t i = 0; i < load->count; i++) {
		struct pp_load_process *process = &load->processes[i];

		drain(process, MSG_DONTWAIT);
		if (!process->has_news || !*process->result.name)
			continue;
		sink->record(sink->context, &process->result);
		process->has_news = false;
		process->result.start_ns = pp_now_ns();
	}
}

void pp_load_stop(struct pp_load *load)
{
	for (size_t i = 0; i < load->count; i++)
		shutdown(load->processes[i].socket, SHUT_WR);
	for (size_t i = 0; i < load->count; i++)
		drain(&load->processes[i], 0);
}
