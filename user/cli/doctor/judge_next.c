// SPDX-License-Identifier: MIT
/* The shortest way to a peer-to-peer verdict, and what no longer matters once there is one. */
#include <stdio.h>
#include <string.h>

#include "diagnosis.h"

#define SUDO "sudo "

static bool is_usable(const struct pp_diagnosis *diagnosis, const struct pp_peer_facts *peer)
{
	if (peer->id.type != PP_PEER_CHANNEL)
		return peer->moves;
	return diagnosis->module_is_ready && diagnosis->has_free_channel && !peer->busy;
}

/* The order of check, where it has no DMA channel. */
static bool comes_before(const struct pp_remark *route, const struct pp_remark *other)
{
	if (route->peer->id.type != other->peer->id.type)
		return route->peer->id.type < other->peer->id.type;
	return route->path.distance < other->path.distance;
}

static bool is_shorter(const struct pp_remark *route, const struct pp_remark *best)
{
	if (route->reach.answer != best->reach.answer)
		return route->reach.answer > best->reach.answer;
	if (route->peer->moves != best->peer->moves)
		return route->peer->moves;
	return route->gpu == best->gpu && comes_before(route, best);
}

static const struct pp_remark *find_shortest(const struct pp_diagnosis *diagnosis)
{
	const struct pp_remark *best = NULL;

	for (const struct pp_remark *route = diagnosis->remarks; route; route = route->next)
		if (route->peer && route->reach.answer != PP_NO &&
		    is_usable(diagnosis, route->peer) && (!best || is_shorter(route, best)))
			best = route;
	return best;
}

/* check takes the first mover that works, whether or not that reaches VRAM. */
static bool check_finds_peer(const struct pp_diagnosis *diagnosis, const struct pp_remark *way)
{
	bool takes_channel = false, channel_reaches = false;

	for (const struct pp_remark *route = diagnosis->remarks; route; route = route->next) {
		if (route == way || route->gpu != way->gpu || !is_usable(diagnosis, route->peer))
			continue;
		if (!route->peer->moves) {
			takes_channel = diagnosis->facts->stack.is_root;
			channel_reaches |= route->reach.answer >= way->reach.answer;
		} else if (route->reach.answer < way->reach.answer && !comes_before(way, route)) {
			return false;
		}
	}
	return !diagnosis->facts->named_peer && (!takes_channel || channel_reaches);
}

static bool check_finds_gpu(const struct pp_runtime_facts *runtime, const struct pp_gpu_facts *gpu)
{
	for (size_t i = 0; i < runtime->count; i++)
		if (!runtime->devices[i].integrated)
			return !strcmp(runtime->devices[i].address.text, gpu->info.address.text);
	return false;
}

static void write_command(struct pp_diagnosis *diagnosis, const struct pp_remark *way)
{
	const struct pp_machine *facts = diagnosis->facts;
	size_t size = sizeof(diagnosis->next);
	char *next = diagnosis->next;

	if (!way || !way->peer->moves) {
		snprintf(next, size, "%s check", facts->as_root);
		return;
	}
	snprintf(next, size, "%s check", facts->as_root + strlen(SUDO));
	if (!check_finds_gpu(&facts->runtime, way->gpu))
		pp_append(next, size, " --device %s", way->gpu->info.name.text);
	if (!check_finds_peer(diagnosis, way))
		pp_append(next, size, " --peer %s", way->peer->id.name);
}

static void make_module_optional(struct pp_diagnosis *diagnosis)
{
	for (struct pp_remark *remark = diagnosis->remarks; remark; remark = remark->next) {
		if (!strcmp(remark->name, "dma/channels") && remark->status == PP_STATUS_WARNING)
			remark->status = PP_STATUS_NOTE;
		if (strncmp(remark->name, "module/", strlen("module/")) != 0 ||
		    remark->status != PP_STATUS_PROBLEM)
			continue;
		remark->status = PP_STATUS_WARNING;
		pp_explain(remark, "check runs without it; %s",
			   "the module would add the segment table and its audit");
	}
}

void pp_judge_next(struct pp_diagnosis *diagnosis)
{
	const struct pp_remark *way = find_shortest(diagnosis);

	diagnosis->way = way;
	write_command(diagnosis, way);
	if (way && way->reach.answer >= diagnosis->answer) {
		diagnosis->answer = way->reach.answer;
		diagnosis->best_route = way;
	}
	if (way && way->peer->moves)
		make_module_optional(diagnosis);
}
