// SPDX-License-Identifier: MIT
/* What each mover needs, and whether this user has it. Equal NICs get equal words, to be merged. */
#include <stdio.h>
#include <string.h>

#include "diagnosis.h"

static const struct {
	const char *name;
	const char *needs;
	const char *noun; /* stands for the device's name in the library's messages */
	const char *absence;
} movers[] = {
	[PP_ENGINE_DMA] = { "dma", "needs a free DMA channel, the module and root", NULL,
			    "no DMA channel is free; see the lines marked dma" },
	[PP_ENGINE_RDMA] = { "rdma",
			     "needs libibverbs and an RDMA NIC with an active port, but no module or root",
			     "the NIC",
			     "there is no RDMA NIC; if the machine has one, load its RDMA driver" },
	[PP_ENGINE_GPU] = { "gpu", "needs a second discrete card, but no module or root",
			    "the other card",
			    "Level Zero lists no second card; fit one, or use another mover" },
	[PP_ENGINE_CPU] = { "cpu", "needs the module and root, and is never peer-to-peer" },
};

/* @nic is NULL for a result that stands for the whole mover. */
static struct pp_remark *remark_on(struct pp_diagnosis *diagnosis, enum pp_engine engine,
				   const struct pp_peer_facts *nic)
{
	struct pp_remark *remark = pp_remark(diagnosis, "mover/%s%s%s", movers[engine].name,
					     nic ? "/" : "", nic ? nic->id.name : "");

	remark->mover = movers[engine].name;
	pp_explain(remark, "%s", movers[engine].needs);
	return remark;
}

static void say_lacking(const struct pp_diagnosis *diagnosis, struct pp_remark *remark,
			const char *message)
{
	pp_say_error(remark, diagnosis->way ? PP_STATUS_NOTE : PP_STATUS_WARNING, message);
}

static void say_unusable(const struct pp_diagnosis *diagnosis, struct pp_remark *remark,
			 const struct pp_peer_facts *peer)
{
	const char *message = peer->unusable, *name = strstr(message, peer->id.name);
	char general[sizeof(peer->unusable) + 16];

	if (name && (name == message || name[-1] == ' ')) {
		snprintf(general, sizeof(general), "%.*s%s%s", (int)(name - message), message,
			 movers[pp_engine_of(peer)].noun, name + strlen(peer->id.name));
		message = general;
	}
	say_lacking(diagnosis, remark, message);
	remark->kind = PP_PEER_UNAVAILABLE;
}

static bool is_more_hopeful(const struct pp_remark *route, const struct pp_remark *best)
{
	if (route->reach.answer != best->reach.answer)
		return route->reach.answer > best->reach.answer;
	return route->peer->moves > best->peer->moves;
}

/* Of the routes of @nic, or if that is NULL, of all that @engine drives. */
static const struct pp_remark *best_route(const struct pp_diagnosis *diagnosis,
					  enum pp_engine engine, const struct pp_peer_facts *nic)
{
	const struct pp_remark *best = NULL;

	for (const struct pp_remark *route = diagnosis->remarks; route; route = route->next) {
		if (!route->peer || route->peer->busy || pp_engine_of(route->peer) != engine ||
		    (nic && route->peer != nic))
			continue;
		if (!best || is_more_hopeful(route, best))
			best = route;
	}
	return best;
}

static void say_reach(const struct pp_diagnosis *diagnosis, struct pp_remark *remark,
		      const struct pp_remark *route)
{
	if (!route) {
		say_lacking(diagnosis, remark,
			    "there is no VRAM for it to reach; see the lines marked gpu");
		return;
	}
	snprintf(remark->subject, sizeof(remark->subject), "%s", route->peer->id.name);
	if (pp_needs_no_module(route->peer) && !route->peer->moves)
		say_unusable(diagnosis, remark, route->peer);
	else if (route->reach.answer == PP_NO)
		say_lacking(diagnosis, remark, route->reach.why);
	else if (route->reach.answer == PP_UNKNOWN)
		pp_say_error(remark, PP_STATUS_UNKNOWN, route->reach.why);
	else
		pp_say(remark, PP_STATUS_OK, "it can reach the VRAM of %s",
		       route->gpu->info.name.text);
}

static bool lacks_module_or_root(const struct pp_diagnosis *diagnosis, struct pp_remark *remark)
{
	const struct pp_machine *facts = diagnosis->facts;
	char message[sizeof(facts->as_root) + 64];

	if (!diagnosis->module_is_ready)
		snprintf(message, sizeof(message), "the module cannot be used%s; %s",
			 facts->stack.is_root ? "" : ", and you are not root",
			 "see the lines marked module");
	else if (!facts->stack.is_root)
		snprintf(message, sizeof(message), "you are not root; run '%s check'",
			 facts->as_root);
	else
		return false;
	say_lacking(diagnosis, remark, message);
	return true;
}

static void judge_dma(struct pp_diagnosis *diagnosis)
{
	const struct pp_remark *route = best_route(diagnosis, PP_ENGINE_DMA, NULL);
	struct pp_remark *remark = remark_on(diagnosis, PP_ENGINE_DMA, NULL);
	const struct pp_peer_facts *named = diagnosis->facts->named_peer;

	if (!diagnosis->has_free_channel)
		say_lacking(diagnosis, remark, movers[PP_ENGINE_DMA].absence);
	else if (named && named->busy)
		say_lacking(diagnosis, remark, "the channel is in use; choose another --peer");
	else if (!route || route->reach.answer == PP_NO || !lacks_module_or_root(diagnosis, remark))
		say_reach(diagnosis, remark, route);
}

static void judge_rdma(struct pp_diagnosis *diagnosis)
{
	const struct pp_machine *facts = diagnosis->facts;
	struct pp_remark *remark = NULL;

	for (size_t i = 0; i < facts->peer_count; i++) {
		const struct pp_peer_facts *nic = &facts->peers[i];

		if (nic->id.type != PP_PEER_NIC || !nic->chosen_because)
			continue;
		remark = remark_on(diagnosis, PP_ENGINE_RDMA, nic);
		snprintf(remark->subject, sizeof(remark->subject), "%s", nic->id.name);
		if (nic->moves)
			say_reach(diagnosis, remark, best_route(diagnosis, PP_ENGINE_RDMA, nic));
		else
			say_unusable(diagnosis, remark, nic);
	}
	if (!remark)
		say_lacking(diagnosis, remark_on(diagnosis, PP_ENGINE_RDMA, NULL),
			    movers[PP_ENGINE_RDMA].absence);
}

static void judge_gpu(struct pp_diagnosis *diagnosis)
{
	const struct pp_remark *route = best_route(diagnosis, PP_ENGINE_GPU, NULL);
	struct pp_remark *remark = remark_on(diagnosis, PP_ENGINE_GPU, NULL);

	if (!route) {
		say_lacking(diagnosis, remark, movers[PP_ENGINE_GPU].absence);
		return;
	}
	say_reach(diagnosis, remark, route);
	/* The answer is then no, and this may be the only line that says why. */
	if (diagnosis->facts->named_peer && route->reach.answer == PP_NO)
		remark->status = PP_STATUS_PROBLEM;
}

static void judge_cpu(struct pp_diagnosis *diagnosis)
{
	struct pp_remark *remark = remark_on(diagnosis, PP_ENGINE_CPU, NULL);

	if (!lacks_module_or_root(diagnosis, remark))
		pp_say(remark, PP_STATUS_OK, "it can test mappings and placement");
}

void pp_judge_movers(struct pp_diagnosis *diagnosis)
{
	static const struct {
		enum pp_engine engine;
		void (*judge)(struct pp_diagnosis *diagnosis);
	} judges[] = {
		{ PP_ENGINE_DMA, judge_dma },
		{ PP_ENGINE_RDMA, judge_rdma },
		{ PP_ENGINE_GPU, judge_gpu },
		{ PP_ENGINE_CPU, judge_cpu },
	};
	const struct pp_peer_facts *named = diagnosis->facts->named_peer;

	for (size_t i = 0; i < ARRAY_SIZE(judges); i++)
		if (!named || judges[i].engine == pp_engine_of(named))
			judges[i].judge(diagnosis);
}
