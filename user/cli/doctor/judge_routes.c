// SPDX-License-Identifier: MIT
/* The way from each peer to a GPU. A reason names no peer, so that equal ones can be merged. */
#include <stdio.h>
#include <string.h>

#include "diagnosis.h"

static void advise_acs(struct pp_remark *remark, const char *lead)
{
	const struct pp_path *path = &remark->path;
	char ports[384] = "", setting[64];

	for (size_t i = 0; i < path->redirecting_count; i++) {
		const struct pp_function *port = path->redirecting[i];

		*setting = '\0';
		pp_append_acs(setting, sizeof(setting), port);
		pp_explain(remark, "%s: %s%s", port->address.text, setting,
			   port->acs < 0 ? ", going by the IOMMU groups" : "");
		pp_append(ports, sizeof(ports), "%s%s", i ? ";" : "", port->address.text);
	}
	/* Under translation it is the IOMMU that turns the traffic round, whatever ACS says. */
	pp_advise(remark, "%sboot with 'pci=disable_acs_redir=%s'%s, which %s", lead, ports,
		  remark->peer->function->iommu == PEERPROBE_IOMMU_TRANSLATING ? " and iommu=pt" :
										 "",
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
	pp_append(reason, sizeof(remark->reason), ", which the kernel %s",
		  remark->path.only_within_host ? "trusts only between its own ports" :
						  "does not trust with peer traffic");
}

static void describe_open(struct pp_remark *remark)
{
	const struct pp_path *path = &remark->path;

	if (!path->turn) {
		pp_say(remark, PP_STATUS_OK, "through the host bridge, which the kernel trusts");
	} else if (path->redirected == PP_YES) {
		pp_say(remark, PP_STATUS_WARNING, "ACS sends it past the switch and through %s",
		       "the host bridge, which is allowed but slower");
		advise_acs(remark, "");
	} else {
		pp_say(remark, PP_STATUS_OK, "they meet at %s, %s", path->turn->address.text,
		       path->redirected ? "and no ACS redirects them" :
					  "and the kernel allows that with any ACS setting");
	}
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
		advise_acs(remark, "");
	else if (path->only_within_host)
		pp_advise(remark, "move both devices to slots of one CPU");
	else
		pp_advise(remark, "put both devices behind one PCIe switch, %s",
			  "or use an AMD Zen or a Xeon Scalable machine");
	if (!remark->by_kernel)
		pp_explain(remark, "this goes by Linux 6.12's list of host bridges; %s",
			   "to ask this kernel, load the module and use sudo");
}

static void describe_undecided(struct pp_remark *remark, const struct pp_machine *facts)
{
	pp_say(remark, PP_STATUS_UNKNOWN,
	       "they meet at %s, but only root can see if ACS redirects to",
	       remark->path.turn->address.text);
	append_host(remark, facts);
	if (remark->path.redirecting_count)
		advise_acs(remark, "run 'sudo peerprobe doctor'; if it does, ");
	else
		pp_advise(remark, "run 'sudo peerprobe doctor'");
}

static bool refuse_peer(struct pp_remark *remark)
{
	const struct pp_peer_facts *peer = remark->peer;
	const char *driver = peer->function->driver.text;

	if (*peer->refusal) {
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

	/* A kernel without the option refuses all. The path shows what another would say. */
	if (peer->distances && facts->kernel.p2pdma == PP_YES) {
		int distance = peer->distances[remark->gpu - facts->gpus];

		remark->by_kernel = true;
		remark->allowed = distance == PP_UNREACHABLE ? PP_NO : PP_YES;
		if (remark->allowed == PP_YES)
			remark->path.distance = distance;
	}

	if (remark->allowed == PP_YES)
		describe_open(remark);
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

static bool is_better(const struct pp_remark *route, const struct pp_remark *best)
{
	if (!best || route->allowed != best->allowed)
		return !best || route->allowed > best->allowed;
	return route->path.distance < best->path.distance;
}

const struct pp_remark *pp_judge_routes(struct pp_diagnosis *diagnosis,
					const struct pp_gpu_facts *gpu)
{
	const struct pp_machine *facts = diagnosis->facts;
	struct pp_remark **first = diagnosis->end, *remark;
	const struct pp_remark *best = NULL;

	for (size_t i = 0; i < facts->peer_count; i++) {
		const struct pp_peer_facts *peer = &facts->peers[i];

		if (!peer->chosen_because || peer->function == pp_function_of(facts, gpu))
			continue;
		remark = pp_remark(diagnosis, "route/%s/%s", gpu->info.address.text, peer->id.name);
		snprintf(remark->subject, sizeof(remark->subject), "%s", peer->id.name);
		remark->gpu = gpu;
		remark->peer = peer;
		judge_route(remark, facts);
		if (is_better(remark, best))
			best = remark;
	}
	if (!best) {
		remark = pp_remark(diagnosis, "route/%s", gpu->info.address.text);
		pp_say(remark, PP_STATUS_PROBLEM, "no other device can be a peer of %s",
		       gpu->info.name.text);
		pp_advise(remark, "enable a DMA engine, or load the driver of a NIC or NVMe drive");
		return NULL;
	}

	/* One way in is enough. */
	for (remark = *first; remark && best->allowed != PP_NO; remark = remark->next)
		if (remark->status == PP_STATUS_PROBLEM)
			remark->status = PP_STATUS_WARNING;
	return best;
}
