// SPDX-License-Identifier: MIT
#include "base/headroom.h"
#include "peer/peer.h"
#include "trouble.h"

#define PROBE_BYTES 64

/* The kinds that a lack of fds or of address space looks like. */
static bool is_refusal(const struct pp_finding *finding)
{
	return finding->kind == PP_SOURCE_FAILED || finding->kind == PP_EXPORT_FAILED ||
	       finding->kind == PP_IMPORT_FAILED || finding->kind == PP_RESOURCE_EXHAUSTED;
}

static void keep_symptom(struct pp_result *result, const struct pp_finding *symptom)
{
	pp_add_detail(&result->finding, "the case saw: %s", symptom->reason);
}

/* If no smaller case would fare better, the run ends, so that it cannot pass with few cases. */
void pp_blame_limits(struct pp_result *result)
{
	struct pp_finding symptom = result->finding;

	if (pp_is_short_of_fds()) {
		pp_found_skip(&result->finding, PP_RESOURCE_EXHAUSTED, "raise 'ulimit -n'",
			      "the process has run out of file descriptors");
		result->ends_run = true;
	} else if (is_refusal(&symptom) && pp_is_short_of_address_space(result->size)) {
		pp_found_skip(&result->finding, PP_RESOURCE_EXHAUSTED, "raise 'ulimit -v'",
			      "the process has too little address space left for %s",
			      pp_size_text(result->size).text);
		result->ends_run = pp_is_short_of_address_space(0);
	} else {
		return;
	}
	keep_symptom(result, &symptom);
}

void pp_found_gpu_unbound(struct pp_finding *finding, const char *address)
{
	pp_found_fault(finding, PP_GPU_LOST,
		       "the GPU at %s was unbound from its driver, or removed", address);
}

static bool gpu_is_unbound(const struct pp_roll *roll, const char *address,
			   struct pp_finding *finding)
{
	if (!roll || !pp_roll_misses(roll, address))
		return false;
	pp_found_gpu_unbound(finding, address);
	return true;
}

static bool peer_is_lost(const struct pp_roll *roll, const struct peerprobe_peer *peer,
			 struct pp_finding *finding)
{
	if (roll && pp_roll_misses(roll, peer->id.address.text))
		pp_found_fault(finding, PP_PEER_LOST, "%s was unbound from its driver, or removed",
			       peer->id.name);
	else if (peer->state == PP_PEER_GONE)
		pp_found_fault(finding, PP_PEER_LOST, "the driver of %s has taken it away",
			       peer->id.name);
	else if (peer->state == PP_PEER_DOWN)
		pp_found_fault(finding, PP_PEER_LOST, "the port of %s has gone down",
			       peer->id.name);
	else if (peer->state == PP_PEER_HUNG)
		pp_found_fault(finding, PP_PEER_LOST, "%s has hung, with a copy unfinished",
			       peer->id.name);
	else
		return false;
	if (peer->state == PP_PEER_DOWN)
		finding->remedy = "bring the port up, and run again";
	return true;
}

/* A GPU that has hung or been reset keeps its driver, and may answer "out of memory". */
static bool gpu_refuses_work(const struct pp_route *route, const struct pp_workspace *workspace,
			     struct pp_finding *finding)
{
	if (!workspace->gpu || !peerprobe_fill(workspace->gpu, workspace->scratch, 0, PROBE_BYTES))
		return false;
	pp_found_fault(finding, PP_GPU_LOST, "the GPU at %s no longer does any work: %s",
		       route->gpu->address.text, peerprobe_error());
	return true;
}

void pp_blame_machine(const struct pp_roll *roll, const struct pp_route *route,
		      const struct pp_workspace *workspace, struct pp_result *result)
{
	struct pp_finding *finding = &result->finding, symptom = *finding;
	bool lost = gpu_is_unbound(roll, route->gpu->address.text, finding) ||
		    (workspace->other_gpu &&
		     gpu_is_unbound(roll, peerprobe_gpu_address(workspace->other_gpu), finding)) ||
		    peer_is_lost(roll, route->peer, finding);

	if (!lost && symptom.verdict == PP_FAIL && is_refusal(&symptom))
		pp_blame_limits(result);
	if (!lost && !result->ends_run && (symptom.verdict == PP_FAIL || is_refusal(&symptom)))
		lost = gpu_refuses_work(route, workspace, finding);
	if (!lost)
		return;
	keep_symptom(result, &symptom);
	result->ends_run = true;
}
