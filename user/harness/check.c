// SPDX-License-Identifier: MIT
/* Choose and open the devices of a check. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "level_zero/gpu.h"
#include "peer/candidates.h"
#include "peer/choose.h"
#include "peer/module.h"
#include "peer/session.h"
#include "stream.h"

static void leave_out(struct pp_check *check, const char *why)
{
	pp_append(check->left_out, sizeof(check->left_out), "%s%s", *check->left_out ? ". " : "",
		  why);
}

static const struct pp_gpu_info *gpu_of(const struct pp_workspace *workspace)
{
	static const struct pp_gpu_info none;

	return workspace->gpu ? pp_gpu_info(workspace->gpu) : &none;
}

static int prepare_sources(struct pp_check *check, struct pp_workspace *workspace)
{
	const struct pp_values *sources = &check->plan.sources;
	int err = 0;

	for (size_t i = 0; !err && i < sources->count; i++)
		if (pp_sources[sources->items[i]].ops->prepare)
			err = pp_sources[sources->items[i]].ops->prepare(workspace);
	return err;
}

static int open_gpu(struct pp_workspace *workspace, const char *name)
{
	return peerprobe_gpu_open(name, &workspace->gpu) ?:
		       peerprobe_alloc(workspace->gpu, PEERPROBE_MEMORY_HOST, 0, PP_SCRATCH_SIZE,
				       (void **)&workspace->scratch);
}

static void close_workspace(struct pp_workspace *workspace)
{
	for (const struct pp_source *source = pp_sources; source->memory; source++)
		if (source->ops->finish)
			source->ops->finish(workspace);
	if (workspace->gpu)
		peerprobe_free(workspace->gpu, workspace->scratch);
	else
		free(workspace->scratch);
	peerprobe_gpu_close(workspace->gpu);
	*workspace = (struct pp_workspace){};
}

static bool needs_gpu(const struct pp_plan *plan)
{
	for (size_t i = 0; i < plan->sources.count; i++)
		if (pp_sources[plan->sources.items[i]].ops->needs_gpu)
			return true;
	return false;
}

/* @err is that of opening the main GPU. */
static void note_missing_gpu(struct pp_check *check, int err)
{
	if (err)
		snprintf(check->no_gpu, sizeof(check->no_gpu), "%s", peerprobe_error());
	check->unopened_gpu = pp_gpus_all_opened();
	if (check->unopened_gpu)
		snprintf(check->no_gpu, sizeof(check->no_gpu), "%s", peerprobe_error());
}

static int open_main_gpu(struct pp_check *check, const char *name)
{
	struct pp_workspace *workspace = &check->workspaces[check->workspace_count++];
	int err = prepare_sources(check, workspace) ?: open_gpu(workspace, name);

	if (needs_gpu(&check->plan) && (err == -ENODEV || (!err && !name)))
		note_missing_gpu(check, err);
	if (err != -ENODEV)
		return err;
	pp_plan_without_gpu(&check->plan);
	if (!check->plan.sources.count)
		return pp_fail(err, "%s", check->no_gpu);
	workspace->scratch = malloc(PP_SCRATCH_SIZE);
	return workspace->scratch ? 0 : pp_no_memory();
}

static void open_other_gpus(struct pp_check *check)
{
	char name[PEERPROBE_NAME_SIZE];

	for (size_t i = 0; check->workspace_count < PP_MAX_GPUS && !peerprobe_gpu_list(i, name);
	     i++) {
		struct pp_workspace *workspace = &check->workspaces[check->workspace_count];

		if (!strcmp(name, gpu_of(check->workspaces)->name.text))
			continue;
		if (open_gpu(workspace, name)) {
			pp_set_error("%s was left out: %s", name, peerprobe_error());
			leave_out(check, peerprobe_error());
			close_workspace(workspace);
			continue;
		}
		workspace->gpu->device.info.chosen_because = "--full tries every GPU";
		check->workspace_count++;
	}
}

static int open_main_peer(struct pp_check *check, const struct pp_check_options *options)
{
	struct peerprobe_peer *peer;
	int err = pp_peer_open(options->peer, gpu_of(check->workspaces)->address.text,
			       options->engine, &peer);

	if (err == -ENOENT && *check->no_gpu && !check->workspaces->gpu && !options->peer)
		return pp_fail(-ENODEV, "%s", check->no_gpu);
	/* To our callers, -ENODEV is about the GPU. */
	if (err)
		return err == -ENODEV ? -ENOENT : err;
	check->peers[check->peer_count++] = peer;
	if (options->engine && peer->mover->engine != options->engine)
		return pp_fail(-ENOENT, "%s has no %s; choose another --peer, or --engine %s",
			       peer->id.name,
			       options->engine == PP_ENGINE_DMA ? "DMA channel" : "such engine",
			       pp_engine_names[peer->mover->engine]);
	return 0;
}

/* A DMA pass proves that engine's route only, and the NIC's is what users care about. */
static int open_other_peers(struct pp_check *check, enum pp_engine engine)
{
	struct pp_candidates list;
	int err = pp_candidates_list("", &list);

	if (err)
		return err;
	for (size_t i = 0; i < list.count; i++) {
		const struct pp_candidate *candidate = &list.items[i];
		bool nic = candidate->type == PP_PEER_NIC;
		struct peerprobe_peer *peer;

		if ((!nic && !(check->plan.full && candidate->type == PP_PEER_CHANNEL)) ||
		    !strcmp(candidate->name, check->peers[0]->id.name))
			continue;
		if (check->peer_count == PP_MAX_PEERS ||
		    (check->peer_count + 1) * check->workspace_count > PP_MAX_ROUTES) {
			leave_out(check, "there are too many peers for one run; name the rest");
			break;
		}
		if (pp_peer_open_candidate(candidate, engine, &peer)) {
			leave_out(check, peerprobe_error());
			continue;
		}
		peer->chosen_because = nic ? "an RDMA NIC" : "--full tries every channel";
		check->peers[check->peer_count++] = peer;
	}
	free(list.items);
	return 0;
}

static int make_staging(struct pp_check *check)
{
	uint64_t size = pp_plan_largest_size(&check->plan);

	/* The main peer, which runs the whole plan, may take as much as all others together. */
	for (size_t i = 0; i < check->peer_count; i++)
		check->peers[i]->lanes = pp_stream_lanes(size, i ? check->peer_count - 1 : 1);
	return pp_peer_need_staging(check->peers[0]);
}

static int isolate(struct pp_check *check, const char *affinity_mask)
{
	check->plan.isolated = true;
	pp_plan_only_pooled(&check->plan);
	return setenv("ZE_AFFINITY_MASK", affinity_mask, true) ? pp_no_memory() : 0;
}

int pp_check_init(struct pp_check *check, const struct pp_check_options *options)
{
	int err;

	*check = (struct pp_check){ .plan = options->plan, .roll = options->roll };
	err = pp_plan_complete(&check->plan) ?: pp_module_check();
	if (!err && options->affinity_mask)
		err = isolate(check, options->affinity_mask);
	err = err ?: open_main_gpu(check, options->device);
	if (!err && check->plan.full && !options->device)
		open_other_gpus(check);
	err = err ?: open_main_peer(check, options);
	if (!err && !options->peer)
		err = open_other_peers(check, options->engine);
	err = err ?: make_staging(check);

	for (size_t i = 0; i < check->peer_count; i++)
		pp_roll_add(&check->roll, check->peers[i]->id.address.text);
	for (size_t i = 0; !err && i < check->workspace_count; i++)
		for (size_t j = 0; j < check->peer_count; j++)
			check->routes[check->route_count++] =
				pp_route_between(gpu_of(&check->workspaces[i]), check->peers[j]);
	return err;
}

void pp_check_fini(struct pp_check *check)
{
	while (check->peer_count)
		peerprobe_peer_close(check->peers[--check->peer_count]);
	while (check->workspace_count)
		close_workspace(&check->workspaces[--check->workspace_count]);
}

static bool run_sources(const struct pp_matrix *matrix)
{
	const struct pp_values *sources = &matrix->plan->sources;

	for (size_t i = 0; i < sources->count; i++)
		if (!pp_matrix_run(matrix, &pp_sources[sources->items[i]]))
			return false;
	return true;
}

static bool run_route(struct pp_check *check, size_t index, pp_result_fn *record, void *context)
{
	const struct pp_route *route = &check->routes[index];
	struct pp_workspace *workspace = &check->workspaces[index / check->peer_count];
	struct pp_plan plan = check->plan;
	struct pp_matrix matrix = { &plan, route, workspace, "", record, context, &check->roll };
	bool go_on;

	if (!index)
		return run_sources(&matrix);
	plan = route->peer->id.type == PP_PEER_NIC ? pp_plan_for_nic(&plan) :
						     pp_plan_for_pair(&plan);
	if (workspace == check->workspaces) {
		snprintf(matrix.suffix, sizeof(matrix.suffix), "@%s", route->peer->id.name);
		return run_sources(&matrix);
	}

	snprintf(matrix.suffix, sizeof(matrix.suffix), "@%s,%s", route->gpu->name.text,
		 route->peer->id.name);
	/* It is too late to fork others. */
	workspace->workers = check->workspaces->workers;
	go_on = run_sources(&matrix);
	workspace->workers = NULL;
	return go_on;
}

bool pp_check_run(struct pp_check *check, pp_result_fn *record, void *context)
{
	for (size_t i = 0; i < check->route_count; i++)
		if (!run_route(check, i, record, context))
			return false;
	return true;
}
