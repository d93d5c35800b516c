// SPDX-License-Identifier: MIT
/* Choose and open the peers of a check. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer/candidates.h"
#include "peer/choose.h"
#include "peer/module.h"
#include "peers.h"

void pp_check_leave_out(struct pp_check *check, const char *why)
{
	pp_append(check->left_out, sizeof(check->left_out), "%s%s", *check->left_out ? ". " : "",
		  why);
}

static void add_refusal(struct pp_check *check, const char *peer)
{
	struct pp_refusal *refusal = &check->refusals[check->refusal_count];

	if (check->refusal_count == PP_MAX_PEERS)
		return;
	snprintf(refusal->peer, sizeof(refusal->peer), "%s", peer);
	snprintf(refusal->message, sizeof(refusal->message), "%s", peerprobe_error());
	check->refusal_count++;
}

static int open_main_peer(struct pp_check *check, const struct pp_check_options *options,
			  const char *gpu)
{
	int err = pp_peer_open(options->peer, gpu, options->engine, check->peers);

	if (err == -ENOENT && *check->no_gpu && !check->workspaces->gpu && !options->peer)
		return pp_fail(-ENODEV, "%s", check->no_gpu);
	if (err == -EOPNOTSUPP) {
		add_refusal(check, options->peer ?: "");
		return -ENODEV;
	}
	/* To our callers, -ENODEV says that the check is a skip. */
	if (err)
		return err == -ENODEV ? -ENOENT : err;

	check->peer_count = 1;
	if (!pp_peer_has_table(check->peers[0]))
		snprintf(check->no_table, sizeof(check->no_table), "%s",
			 pp_module_check() ? options->why_no_module ?: peerprobe_error() :
					     "the module will not attach for this device");
	return 0;
}

/* Why @candidate is tried besides the main peer, or NULL if it is not. */
static const char *reason_to_try(const struct pp_check *check, enum pp_engine engine,
				 const struct pp_candidate *candidate)
{
	bool drivable = pp_choose_mover(candidate->type, engine), full = check->plan.full;

	/* A pass proves that peer's route only, and the NIC's is what users care about. */
	if (candidate->type == PP_PEER_NIC)
		return engine == PP_ENGINE_GPU ? NULL : "an RDMA NIC";
	if (candidate->type == PP_PEER_CHANNEL && full && drivable && !pp_module_check())
		return "--full tries every channel";
	if (candidate->type == PP_PEER_GPU && !candidate->unlikely && engine != PP_ENGINE_CPU &&
	    drivable)
		return "--full tries every GPU";
	return NULL;
}

static bool is_of_use(const struct pp_check *check, const struct pp_candidate *candidate)
{
	bool has_partner = false;

	for (size_t i = 0; i < check->workspace_count; i++)
		has_partner |= !check->workspaces[i].gpu ||
			       strcmp(peerprobe_gpu_address(check->workspaces[i].gpu),
				      candidate->address.text) != 0;
	return has_partner && strcmp(candidate->name, check->peers[0]->id.name) != 0;
}

/* A NIC that cannot move data still has its mapping read by the CPU, if the module is there. */
static int open_other_peer(struct pp_check *check, const struct pp_candidate *candidate,
			   enum pp_engine engine, struct peerprobe_peer **peer)
{
	int err = pp_peer_open_candidate(candidate, engine == PP_ENGINE_CPU ? engine : 0, peer);

	if (err == -EOPNOTSUPP) {
		add_refusal(check, candidate->name);
		if (candidate->type != PP_PEER_NIC || engine == PP_ENGINE_RDMA || pp_module_check())
			return err;
		err = pp_peer_open_candidate(candidate, PP_ENGINE_CPU, peer);
	}
	if (err)
		pp_check_leave_out(check, peerprobe_error());
	return err;
}

static int open_other_peers(struct pp_check *check, enum pp_engine engine)
{
	struct pp_candidates list;
	int err = pp_candidates_list("", &list);

	if (err)
		return err;
	if (check->plan.full && check->workspaces->gpu)
		err = pp_candidates_add_gpus(&list);
	for (size_t i = 0; i < list.count; i++) {
		const struct pp_candidate *candidate = &list.items[i];
		const char *because = reason_to_try(check, engine, candidate);
		struct peerprobe_peer **peer = &check->peers[check->peer_count];

		if (!because || !is_of_use(check, candidate))
			continue;
		if (check->peer_count == PP_MAX_PEERS ||
		    (check->peer_count + 1) * check->workspace_count > PP_MAX_ROUTES) {
			pp_check_leave_out(check,
					   "there are too many peers for one run; name the rest");
			break;
		}
		if (open_other_peer(check, candidate, engine, peer))
			continue;
		(*peer)->chosen_because = because;
		check->peer_count++;
	}
	free(list.items);
	return err;
}

/* The CPU copies through a NIC's mapping, although nobody asked for that. */
static int say_why_not_the_nic(struct pp_check *check)
{
	struct pp_candidates list;
	int err = pp_candidates_list("", &list);

	if (err)
		return err;
	for (const struct pp_candidate *nic = list.items; nic < list.items + list.count; nic++) {
		struct peerprobe_peer *peer;

		if (nic->type != PP_PEER_NIC ||
		    strcmp(nic->address.text, check->peers[0]->id.address.text) != 0)
			continue;
		if (!pp_peer_open_candidate(nic, PP_ENGINE_RDMA, &peer)) {
			peerprobe_peer_close(peer);
			pp_set_error("the GPU's driver gives %s itself no VRAM; %s %s' to see why",
				     nic->name, "run 'peerprobe check --peer", nic->name);
		}
		add_refusal(check, nic->name);
		break;
	}
	free(list.items);
	return 0;
}

int pp_check_open_peers(struct pp_check *check, const struct pp_check_options *options,
			const char *gpu)
{
	int err = open_main_peer(check, options, gpu);

	if (!err && !options->engine && check->peers[0]->mover->engine == PP_ENGINE_CPU)
		err = say_why_not_the_nic(check);
	return err || options->peer || options->one_peer ? err :
							   open_other_peers(check, options->engine);
}
