// SPDX-License-Identifier: MIT
/* The way from each peer to a GPU. A reason names no peer, so that equal ones can be merged. */
#include <stdio.h>
#include <string.h>

#include "diagnosis.h"

#define ACS_PARAMETER "disable_acs_redir="
#define NEWER_KERNEL "boot that release, or a stable update that has its list of host bridges"

static void advise_acs(struct pp_remark *remark, const struct pp_machine *facts, const char *lead)
{
	const char *given = strstr(facts->stack.boot_parameters, ACS_PARAMETER);
	const struct pp_path *path = &remark->path;
	char ports[384] = "", setting[64];
	bool all_given = given;
	/* Under translation it is the IOMMU that turns the traffic round, whatever ACS says. */
	bool needs_passthrough = remark->peer->function->iommu == PEERPROBE_IOMMU_TRANSLATING &&
				 !pp_booted_with(facts, "iommu=pt");

	for (size_t i = 0; i < path->redirecting_count; i++) {
		const struct pp_function *port = path->redirecting[i];

		*setting = '\0';
		pp_append_acs(setting, sizeof(setting), port);
		pp_explain(remark, "%s: %s%s", port->address.text, setting,
			   port->acs < 0 ? ", going by the IOMMU groups" : "");
		pp_append(ports, sizeof(ports), "%s%s", i ? ";" : "", port->address.text);
		/* The domain may be left out there. */
		all_given = all_given && strstr(given, strchr(port->address.text, ':') + 1);
	}
	if (all_given)
		pp_advise(remark, "%ssee in 'sudo dmesg' why " ACS_PARAMETER " had no effect, %s",
			  lead, "or turn ACS off in the firmware");
	else
		pp_advise(remark, "%sboot with '%s%s'%s%s, which %s", lead,
			  given ? "" : "pci=" ACS_PARAMETER, ports,
			  given ? " added to " ACS_PARAMETER : "",
			  needs_passthrough ? " and iommu=pt" : "",
			  "ends the isolation of the devices there");
}

static void append_host(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_function *end = remark->path.untrusted;
	const struct pp_function *host = pp_host_bridge_of(facts, end);
	char *reason = remark->reason;

	pp_append(reason, sizeof(remark->reason), " host bridge %s", end->root_bus.text);
	if (host)
		pp_append(reason, sizeof(remark->reason), " (%04x:%04x)", host->vendor,
			  host->device);
	if (remark->path.trusted_from)
		pp_append(reason, sizeof(remark->reason), ", which Linux trusts from %u.%u on",
			  remark->path.trusted_from >> 8, remark->path.trusted_from & 0xff);
	else
		pp_append(reason, sizeof(remark->reason), ", which the kernel %s",
			  remark->path.only_within_host ? "trusts only between its own ports" :
							  "does not trust with peer traffic");
}

static void describe_open(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_path *path = &remark->path;

	if (!path->turn) {
		pp_say(remark, PP_STATUS_OK, "through the host bridge, which the kernel trusts");
	} else if (path->redirected == PP_YES) {
		pp_say(remark, PP_STATUS_WARNING, "ACS sends it past the switch and through %s",
		       "the host bridge, which is allowed but slower");
		advise_acs(remark, facts, "");
	} else if (remark->evidence == PP_BY_TRIAL) {
		pp_say(remark, PP_STATUS_OK, "they meet at %s, and a trial was given VRAM",
		       path->turn->address.text);
	} else {
		pp_say(remark, PP_STATUS_OK, "they meet at %s, %s", path->turn->address.text,
		       path->redirected ? "and no ACS redirects them" :
					  "and the kernel allows that with any ACS setting");
	}
}

/* A device on a root bus is part of the CPU or the chipset, and has no slot to leave. */
static void advise_switch(struct pp_remark *remark, const struct pp_machine *facts)
{
	const char *otherwise = ", or use an AMD Zen or a Xeon Scalable machine";

	if (facts->kernel.virtual_machine)
		otherwise = ", which in a guest may be a virtual one";
	else if (pp_has_trusted_host(facts))
		otherwise = ", or under host bridges that the kernel trusts";
	pp_advise(remark, "put %s behind one PCIe switch%s",
		  remark->peer->function->bridge ? "both devices" : "the GPU and a NIC or drive",
		  otherwise);
}

static void describe_blocked(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_path *path = &remark->path;

	remark->kind = PP_PEER_UNREACHABLE;
	if (path->allowed != PP_NO) {
		pp_say(remark, PP_STATUS_PROBLEM,
		       "the kernel refuses it, for no cause that sysfs shows");
		pp_advise(remark, "look for ACSCtl in 'sudo lspci -vv', or choose another --peer");
		return;
	}

	pp_say(remark, PP_STATUS_PROBLEM, "%s", path->turn ? "ACS redirects it to" : "it crosses");
	append_host(remark, facts);
	if (path->turn)
		advise_acs(remark, facts, "");
	else if (path->trusted_from)
		pp_advise(remark, NEWER_KERNEL);
	else if (path->only_within_host)
		pp_advise(remark, "move both devices to slots of one CPU");
	else
		advise_switch(remark, facts);
	if (remark->evidence != PP_BY_KERNEL && facts->kernel.p2pdma != PP_NO)
		pp_explain(remark,
			   "this goes by Linux 7.2's list of host bridges; to ask this kernel, %s",
			   pp_way_to_ask_module(facts));
}

static void describe_undecided(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_path *path = &remark->path;
	char ask[sizeof(facts->as_root) + 64];

	if (!path->turn || path->redirected == PP_YES) {
		pp_say(remark, PP_STATUS_UNKNOWN, "%s",
		       path->turn ? "ACS redirects it to" : "it crosses");
		append_host(remark, facts);
		pp_advise(remark, "to ask this kernel, %s; if it refuses, " NEWER_KERNEL,
			  pp_way_to_ask_module(facts));
		return;
	}

	pp_say(remark, PP_STATUS_UNKNOWN,
	       "they meet at %s, but only root can see if ACS redirects to",
	       path->turn->address.text);
	append_host(remark, facts);
	if (facts->stack.is_root)
		snprintf(ask, sizeof(ask), "run this with CAP_SYS_ADMIN, outside any container");
	else
		snprintf(ask, sizeof(ask), "run '%s doctor'", facts->as_root);
	pp_advise(remark, "%s", ask);
	pp_append(ask, sizeof(ask), "; if it does, ");
	if (path->redirecting_count)
		advise_acs(remark, facts, ask);
}

static bool refuse_peer(struct pp_remark *remark)
{
	const struct pp_peer_facts *peer = remark->peer;
	const char *driver = peer->function->driver.text;

	if (pp_need_unquarantined(&peer->id)) {
		pp_say_error(remark, PP_STATUS_PROBLEM, peerprobe_error());
	} else if (*peer->refusal && !peer->moves) {
		pp_say_error(remark, PP_STATUS_PROBLEM, peer->refusal);
	} else if (!*driver || pp_is_vfio(peer->function)) {
		pp_say(remark, PP_STATUS_PROBLEM, "the peer %s",
		       *driver ? "belongs to VFIO" : "has no driver");
		pp_advise(remark, "bind it to its own driver, or choose another --peer");
	}
	return remark->status == PP_STATUS_PROBLEM;
}

static void judge_route(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_peer_facts *peer = remark->peer;

	remark->path = pp_path_between(facts, pp_function_of(facts, remark->gpu), peer->function);
	remark->allowed = remark->path.allowed;
	if (refuse_peer(remark)) {
		remark->allowed = PP_NO;
		return;
	}

	if (!strcmp(peer->card.text, remark->gpu->info.address.text)) {
		pp_say(remark, PP_STATUS_UNKNOWN,
		       "it is part of the GPU's own card, so its route says nothing of a real peer's");
		pp_advise(remark, "name a DMA engine, a NIC or a drive, or leave out --peer");
		remark->allowed = PP_UNKNOWN;
		return;
	}

	/* A kernel without the option refuses all. The path shows what another would say. */
	if (peer->distances && facts->kernel.p2pdma == PP_YES) {
		int distance = peer->distances[remark->gpu - facts->gpus];

		remark->evidence = PP_BY_KERNEL;
		remark->allowed = distance == PP_UNREACHABLE ? PP_NO : PP_YES;
		if (remark->allowed == PP_YES)
			remark->path.distance = distance;
		else if (remark->path.trusted_from &&
			 (!remark->path.turn || remark->path.redirected == PP_YES))
			remark->path.allowed = PP_NO;
	} else if (remark->allowed != PP_YES &&
		   pp_trial_of(facts, peer, remark->gpu) == PP_TRIAL_ACCEPTED) {
		/* A refusal decides nothing, since it has other causes than the route. */
		remark->evidence = PP_BY_TRIAL;
		remark->allowed = PP_YES;
	}

	if (remark->allowed == PP_YES)
		describe_open(remark, facts);
	else if (remark->allowed == PP_NO)
		describe_blocked(remark, facts);
	else
		describe_undecided(remark, facts);

	if (remark->status == PP_STATUS_OK && facts->kernel.p2pdma == PP_NO) {
		remark->status = PP_STATUS_WARNING;
		pp_explain(remark, "but this kernel allows no route at all");
		pp_advise(remark, "boot one with CONFIG_PCI_P2PDMA");
	}
	if (remark->allowed == PP_NO && remark->gpu->i915 != PP_I915_UPSTREAM) {
		remark->allowed = PP_UNKNOWN;
		remark->status = PP_STATUS_UNKNOWN;
		pp_explain(remark, "an out-of-tree i915 may allow it all the same");
	}
}

static bool is_card(const struct pp_peer_facts *peer)
{
	return peer->id.type == PP_PEER_GPU;
}

/* Any other peer's route also stands for devices that could be put in its place. */
enum pp_answer pp_worth_of(const struct pp_remark *route)
{
	return is_card(route->peer) ? route->reach.answer : route->allowed;
}

static bool is_better(const struct pp_remark *route, const struct pp_remark *best)
{
	if (!best || pp_worth_of(route) != pp_worth_of(best))
		return !best || pp_worth_of(route) > pp_worth_of(best);
	return route->path.distance < best->path.distance;
}

static void soften(struct pp_remark *route)
{
	if (route->status == PP_STATUS_PROBLEM)
		route->status = PP_STATUS_WARNING;
}

static void say_no_peer(struct pp_diagnosis *diagnosis, const struct pp_gpu_facts *gpu)
{
	const struct pp_peer_facts *named = diagnosis->facts->named_peer;
	struct pp_remark *remark;

	/* This card was named as the peer of another. */
	if (named && pp_has_any_route(diagnosis->facts, named))
		return;
	remark = pp_remark(diagnosis, "route/%s", gpu->info.address.text);
	if (named) {
		pp_say(remark, PP_STATUS_PROBLEM,
		       "%s and its tiles are no PCIe peers of each other", gpu->info.name.text);
		pp_advise(remark, "name another device, or leave out --peer");
		return;
	}
	pp_say(remark, PP_STATUS_PROBLEM, "no other device can be a peer of %s",
	       gpu->info.name.text);
	pp_advise(remark, "enable a DMA engine, or load the driver of a NIC or NVMe drive");
}

const struct pp_remark *pp_judge_routes(struct pp_diagnosis *diagnosis,
					const struct pp_gpu_facts *gpu, enum pp_answer exports)
{
	const struct pp_machine *facts = diagnosis->facts;
	struct pp_remark **first = diagnosis->end, *remark;
	const struct pp_remark *best = NULL;

	for (size_t i = 0; i < facts->peer_count; i++) {
		const struct pp_peer_facts *peer = &facts->peers[i];

		if (!peer->chosen_because || !pp_has_route(facts, peer, gpu))
			continue;
		/* Level Zero's names for cards change with the environment. */
		remark = pp_remark(diagnosis, "route/%s/%s", gpu->info.address.text,
				   is_card(peer) ? peer->id.address.text : peer->id.name);
		snprintf(remark->subject, sizeof(remark->subject), "%s", peer->id.name);
		remark->gpu = gpu;
		remark->peer = peer;
		judge_route(remark, facts);
		pp_judge_reach(diagnosis, remark, exports);
		/* Two cards in one machine need not be meant to reach each other. */
		if (is_card(peer) && !facts->named_peer && remark->reach.answer == PP_NO)
			soften(remark);
		else if (is_better(remark, best))
			best = remark;
	}
	if (!best) {
		say_no_peer(diagnosis, gpu);
		return NULL;
	}

	/* One way in is enough. */
	for (remark = *first; remark && best->allowed != PP_NO; remark = remark->next)
		soften(remark);
	return best;
}
