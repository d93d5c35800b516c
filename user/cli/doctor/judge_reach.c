// SPDX-License-Identifier: MIT
/* An open route is not enough: would the GPU's driver give this peer VRAM over it? */
#include <stdio.h>

#include "diagnosis.h"

#define conclude(reach, outcome, ...) \
	(snprintf((reach)->why, sizeof((reach)->why), __VA_ARGS__), (outcome))

static bool mode_gets_vram(const struct pp_machine *facts, const struct pp_gpu_facts *gpu,
			   enum peerprobe_attach mode, struct pp_finding *finding)
{
	struct pp_gpu_info info = gpu->info;
	struct pp_route route = {
		.gpu = &info,
		.linux_version = facts->kernel.version,
		.out_of_tree = gpu->i915 != PP_I915_UPSTREAM,
		.kernel = PEERPROBE_KERNEL_P2PDMA | PEERPROBE_KERNEL_MOVE_NOTIFY,
		.attaches_itself = true,
	};

	info.kernel_driver = gpu->interface;
	return pp_route_should_reach_vram(&route, mode, finding);
}

/* The module attaches dynamically. Of an unknown driver, expect what most do. */
static struct pp_optional mode_of(const struct pp_peer_facts *peer)
{
	if (!pp_needs_no_module(peer))
		return pp_known(PEERPROBE_ATTACH_DYNAMIC);
	return peer->own_attach.known ? peer->own_attach :
					(struct pp_optional){ false, PEERPROBE_ATTACH_PINNED };
}

static enum pp_answer judge(const struct pp_diagnosis *diagnosis, const struct pp_remark *route,
			    enum pp_answer exports, struct pp_reach *reach)
{
	enum pp_trial trial = pp_trial_of(diagnosis->facts, route->peer, route->gpu);
	struct pp_optional mode = mode_of(route->peer);
	const char *gpu = route->gpu->info.name.text;
	struct pp_finding finding;

	if (pp_needs_no_module(route->peer) && !route->peer->moves)
		return conclude(reach, PP_NO, "%s", route->peer->unusable);
	if (diagnosis->kernel == PP_NO)
		return conclude(reach, PP_NO, "this kernel lets no peer reach VRAM; %s",
				"see the lines marked kernel");
	if (exports == PP_NO || !route->gpu->listed)
		return conclude(reach, PP_NO, "%s cannot share its VRAM; %s", gpu,
				"see the lines marked runtime and gpu");
	if (route->allowed == PP_NO)
		return conclude(reach, PP_NO, "it has no route to %s; %s", gpu,
				"see the lines marked route");
	if (trial == PP_TRIAL_ACCEPTED)
		return PP_YES;
	if (!mode_gets_vram(diagnosis->facts, route->gpu, mode.value, &finding))
		return conclude(reach, mode.known || trial == PP_TRIAL_REFUSED ? PP_NO : PP_UNKNOWN,
				"%s; %s", finding.reason, finding.remedy);
	if (trial == PP_TRIAL_REFUSED)
		return conclude(reach, PP_NO, "%s refused it a buffer in VRAM; %s", gpu,
				"see the lines marked route and kernel");
	if (diagnosis->kernel == PP_YES && exports == PP_YES && route->allowed == PP_YES)
		return PP_YES;
	return conclude(reach, PP_UNKNOWN, "it may be able to reach the VRAM of %s; %s", gpu,
			"see the other lines marked unknown, or let check find out");
}

void pp_judge_reach(const struct pp_diagnosis *diagnosis, struct pp_remark *route,
		    enum pp_answer exports)
{
	route->reach.answer = judge(diagnosis, route, exports, &route->reach);
}
