/* SPDX-License-Identifier: MIT */
/*
 * Should this peer reach this GPU's memory? Tells documented behaviour, which
 * is a skip with its cause, from a fault.
 */
#ifndef PP_ROUTE_H
#define PP_ROUTE_H

#include "base/gpu_info.h"
#include "finding.h"

#define PP_UNREACHABLE (-1)

/* What became of giving the peer a buffer that may lie only in VRAM. */
enum pp_trial {
	PP_NOT_TRIED,
	PP_TRIAL_ACCEPTED,
	PP_TRIAL_REFUSED,
};

struct pp_route {
	const struct pp_gpu_info *gpu;
	struct peerprobe_peer *peer; /* for the caller; a judgement asks it nothing */
	int distance; /* or PP_UNREACHABLE */
	unsigned int linux_version;
	bool out_of_tree; /* the GPU's kernel driver; Intel's own i915 does export VRAM */
	unsigned int kernel; /* PEERPROBE_KERNEL_* */
	const char *peer_name;
	bool share_switch;
	enum peerprobe_iommu iommu; /* of the peer */
	bool attaches_itself; /* the peer, so nobody can choose how */
	/* Without the module, neither @distance nor @kernel is known, and the trial stands in. */
	bool unasked;
	enum pp_trial trial;
	struct pp_gpu_link link; /* if the peer is a GPU */
};

/* True if such an attachment should get VRAM. Otherwise @finding is a skip that says why not. */
bool pp_route_should_reach_vram(const struct pp_route *route, enum peerprobe_attach attach,
				struct pp_finding *finding);

/* Was that one of the two ways in which exporters say "not like this"? */
bool pp_exporter_declined(enum peerprobe_stage stage, int err);

/* The finding for an import that should have worked, from peerprobe_error(). Returns false. */
bool pp_found_failed_import(enum peerprobe_stage stage, int err, struct pp_finding *finding);

/* Judge an import's failure, whose message is in peerprobe_error(). Returns false. */
bool pp_route_judge_refusal(const struct pp_route *route, bool vram, enum peerprobe_attach attach,
			    enum peerprobe_stage stage, int err, struct pp_finding *finding);

/* Judge VRAM that the peer was given in system memory. Returns false. */
bool pp_route_judge_fallback(const struct pp_route *route, enum peerprobe_attach attach,
			     struct pp_finding *finding);

#endif
