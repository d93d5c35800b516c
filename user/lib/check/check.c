// SPDX-License-Identifier: MIT
/* Choose and open the devices of a check. */
#include <stdlib.h>
#include <string.h>

#include "candidates.h"
#include "check.h"
#include "module.h"

static void add_route(struct pp_check *check, struct peerprobe_peer *peer)
{
	check->routes[check->route_count++] = pp_route_between(pp_gpu_info(check->workspace.gpu),
							       peer);
}

static int open_main_peer(struct pp_check *check, const struct pp_check_options *options)
{
	struct peerprobe_peer *peer;
	int err = peerprobe_peer_open(options->peer, peerprobe_gpu_address(check->workspace.gpu),
				      &peer);

	/* To our callers, -ENODEV is about the GPU. */
	if (err)
		return err == -ENODEV ? -ENOENT : err;
	add_route(check, peer);
	if (options->engine == PP_ENGINE_DMA && !peer->dma)
		return pp_fail(-ENOENT, "%s has no DMA channel; choose another --peer, or %s",
			       peer->id.name, "--engine cpu");
	if (options->engine == PP_ENGINE_CPU)
		peer->dma = false;
	return pp_peer_need_staging(peer);
}

/* A DMA pass proves that engine's route only, and the NIC's is what users care about. */
static int open_nics(struct pp_check *check)
{
	const struct pp_candidate *main_peer = &check->routes[0].peer->id;
	struct pp_candidates list;
	int err = pp_candidates_list(&list);

	if (err)
		return err;
	for (size_t i = 0; i < list.count && check->route_count < PP_MAX_ROUTES; i++) {
		const struct pp_candidate *candidate = &list.items[i];
		struct peerprobe_peer *peer;

		if (candidate->type != PP_PEER_NIC || !strcmp(candidate->name, main_peer->name))
			continue;
		if (pp_peer_open_candidate(candidate, &peer)) {
			pp_append(check->left_out, sizeof(check->left_out), "%s%s",
				  *check->left_out ? ". " : "", peerprobe_error());
			continue;
		}
		peer->chosen_because = "an RDMA NIC";
		add_route(check, peer);
	}
	free(list.items);
	return 0;
}

int pp_check_init(struct pp_check *check, const struct pp_check_options *options)
{
	struct pp_workspace *workspace = &check->workspace;
	int err;

	*check = (struct pp_check){ .plan = options->plan };
	err = pp_plan_complete(&check->plan) ?: pp_module_check();
	err = err ?: peerprobe_gpu_open(options->device, &workspace->gpu);
	err = err ?: open_main_peer(check, options);
	if (!err && !options->peer)
		err = open_nics(check);
	return err   ?:
		       peerprobe_alloc(workspace->gpu, PEERPROBE_MEMORY_HOST, 0, PP_SCRATCH_SIZE,
				       (void **)&workspace->scratch);
}

void pp_check_fini(struct pp_check *check)
{
	while (check->route_count)
		peerprobe_peer_close(check->routes[--check->route_count].peer);
	peerprobe_free(check->workspace.gpu, check->workspace.scratch);
	peerprobe_gpu_close(check->workspace.gpu);
}

static struct pp_plan plan_for(const struct pp_check *check, size_t route)
{
	return route ? pp_plan_for_nic(&check->plan) : check->plan;
}

size_t pp_check_count_cases(const struct pp_check *check)
{
	size_t count = 0;

	for (size_t i = 0; i < check->route_count; i++) {
		struct pp_plan plan = plan_for(check, i);

		count += pp_plan_count_cases(&plan);
	}
	return count;
}

bool pp_check_run(struct pp_check *check, pp_result_fn *record, void *context)
{
	for (size_t i = 0; i < check->route_count; i++) {
		struct pp_plan plan = plan_for(check, i);
		struct pp_matrix matrix = {
			.plan = &plan,
			.route = &check->routes[i],
			.workspace = &check->workspace,
			.name_peer = i > 0,
			.record = record,
			.context = context,
		};

		if (!pp_matrix_run(&matrix))
			return false;
	}
	return true;
}
