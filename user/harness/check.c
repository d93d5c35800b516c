// SPDX-License-Identifier: MIT
/* Open the GPUs of a check, and run its plan on each route. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "level_zero/gpu.h"
#include "ownerless.h"
#include "peer/choose.h"
#include "peer/own_movers.h"
#include "peer/route.h"
#include "peers.h"
#include "stream.h"
#include "take_given.h"

static const struct pp_gpu_info *gpu_of(const struct pp_workspace *workspace)
{
	static const struct pp_gpu_info none;

	if (workspace->given)
		return &workspace->given->device;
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

static int open_gpu(const struct pp_check *check, struct pp_workspace *workspace, const char *name)
{
	return pp_workspace_open(workspace, name, pp_plan_largest_size(&check->plan));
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
	int err = prepare_sources(check, workspace) ?: open_gpu(check, workspace, name);

	if (needs_gpu(&check->plan) && (err == -ENODEV || (!err && !name)))
		note_missing_gpu(check, err);
	if (err != -ENODEV)
		return err;
	pp_plan_without_gpu(&check->plan);
	if (!check->plan.sources.count)
		return pp_fail(err, "%s", check->no_gpu);
	return pp_workspace_do_without_gpu(workspace, pp_plan_largest_size(&check->plan));
}

static int open_given(struct pp_check *check, const struct pp_check_options *options)
{
	struct pp_workspace *workspace = &check->workspaces[check->workspace_count++];
	int err = pp_check_take_given(check, options);

	workspace->given = &check->given;
	pp_roll_add(&check->roll, check->given.device.address.text);
	return err ?: pp_workspace_do_without_gpu(workspace, pp_plan_largest_size(&check->plan));
}

static void open_other_gpus(struct pp_check *check)
{
	char name[PEERPROBE_NAME_SIZE];

	for (size_t i = 0; check->workspace_count < PP_MAX_GPUS && !peerprobe_gpu_list(i, name);
	     i++) {
		struct pp_workspace *workspace = &check->workspaces[check->workspace_count];

		if (!strcmp(name, gpu_of(check->workspaces)->name.text))
			continue;
		if (open_gpu(check, workspace, name)) {
			pp_set_error("%s was left out: %s", name, peerprobe_error());
			pp_check_leave_out(check, peerprobe_error());
			pp_workspace_close(workspace);
			continue;
		}
		workspace->gpu->device.info.chosen_because = "--full tries every GPU";
		check->workspace_count++;
	}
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

/* The size that these give a pool is the runtime's default, in MiB. */
static int force_pools(struct pp_check *check)
{
	check->plan.pools_forced = true;
	pp_plan_only_pooled(&check->plan);
	if (setenv("NEOReadDebugKeys", "1", true) ||
	    setenv("EnableDeviceUsmAllocationPool", "2", false) ||
	    setenv("EnableHostUsmAllocationPool", "2", false))
		return pp_no_memory();
	return 0;
}

static void add_route(struct pp_check *check, const struct pp_workspace *workspace,
		      struct peerprobe_peer *peer)
{
	const struct peerprobe_gpu *mover = pp_peer_gpu(peer);
	struct pp_route *route = &check->routes[check->route_count];

	if (mover && !strcmp(gpu_of(workspace)->address.text, peer->id.address.text))
		return;
	*route = pp_route_between(gpu_of(workspace), peer);
	if (mover && workspace->gpu)
		route->link = pp_gpu_link_to(mover, workspace->gpu);
	check->route_count++;
}

int pp_check_init(struct pp_check *check, const struct pp_check_options *options)
{
	int err;

	memset(check, 0, sizeof(*check));
	check->plan = options->plan;
	check->roll = options->roll;
	err = pp_plan_complete(&check->plan) ?: pp_need_some_mover();
	if (!err && options->affinity_mask)
		err = isolate(check, options->affinity_mask);
	if (!err && options->force_pools)
		err = force_pools(check);
	if (!err)
		err = pp_plan_has_given(&check->plan) ? open_given(check, options) :
							open_main_gpu(check, options->device);
	if (!err && check->plan.full && !options->device && !check->workspaces->given)
		open_other_gpus(check);
	err = err ?: pp_check_open_peers(check, options, gpu_of(check->workspaces)->address.text);
	if (err == -ENOPKG && options->why_no_module)
		pp_set_error("%s", options->why_no_module);
	err = err ?: make_staging(check);

	for (size_t i = 0; i < check->peer_count; i++)
		pp_roll_add(&check->roll, check->peers[i]->id.address.text);
	for (size_t i = 0; !err && i < check->workspace_count; i++)
		for (size_t j = 0; j < check->peer_count; j++)
			add_route(check, &check->workspaces[i], check->peers[j]);
	return err;
}

bool pp_check_is_unfit(int err)
{
	return err == -ENOENT || err == -ENODEV || err == -ENOPKG || err == -EPERM ||
	       err == -EACCES || err == -EPROTO || err == -EBUSY;
}

void pp_check_fini(struct pp_check *check)
{
	while (check->peer_count)
		peerprobe_peer_close(check->peers[--check->peer_count]);
	while (check->workspace_count)
		pp_workspace_close(&check->workspaces[--check->workspace_count]);
}

/* Such as pp_matrix_run() or pp_matrix_list(). */
typedef bool walk_fn(const struct pp_matrix *matrix, const struct pp_source *source);

static bool walk_plan(walk_fn *walk, struct pp_matrix matrix, struct pp_plan plan)
{
	matrix.plan = &plan;
	for (size_t i = 0; i < plan.sources.count; i++)
		if (!walk(&matrix, &pp_sources[plan.sources.items[i]]))
			return false;
	return true;
}

static bool walk_briefly(walk_fn *walk, const struct pp_matrix *matrix)
{
	const struct peerprobe_peer *peer = matrix->route->peer;
	const struct pp_plan *plan = matrix->plan;

	if (peer->id.type != PP_PEER_NIC)
		return walk_plan(walk, *matrix, pp_plan_for_pair(plan));
	if (pp_peer_has_table(peer) && !walk_plan(walk, *matrix, pp_plan_for_mappings(plan)))
		return false;
	return pp_plan_is_by_attach_mode(plan, peer) ||
	       walk_plan(walk, *matrix, pp_plan_for_registrations(plan));
}

struct pp_matrix pp_check_matrix_of(struct pp_check *check, const struct pp_sink *sink)
{
	return (struct pp_matrix){ &check->plan, check->routes, check->workspaces,
				   "",		 *sink,		&check->roll };
}

static bool walk_route(walk_fn *walk, struct pp_check *check, const struct pp_route *route,
		       const struct pp_sink *sink)
{
	struct pp_matrix matrix = pp_check_matrix_of(check, sink);
	bool go_on;

	matrix.route = route;
	if (route == check->routes)
		return walk_plan(walk, matrix, check->plan);
	if (gpu_of(check->workspaces) == route->gpu) {
		snprintf(matrix.suffix, sizeof(matrix.suffix), "@%s", route->peer->id.name);
		return walk_briefly(walk, &matrix);
	}

	while (gpu_of(matrix.workspace) != route->gpu)
		matrix.workspace++;
	snprintf(matrix.suffix, sizeof(matrix.suffix), "@%s,%s", route->gpu->name.text,
		 route->peer->id.name);
	/* It is too late to fork others. */
	matrix.workspace->workers = check->workspaces->workers;
	go_on = walk_briefly(walk, &matrix);
	matrix.workspace->workers = NULL;
	return go_on;
}

bool pp_check_run(struct pp_check *check, const struct pp_sink *sink)
{
	walk_fn *run = check->given.ownerless ? pp_ownerless_run : pp_matrix_run;

	for (size_t i = 0; i < check->route_count; i++) {
		if (!walk_route(run, check, &check->routes[i], sink))
			return false;
		pp_peer_spare_staging(check->routes[i].peer);
	}
	return true;
}

void pp_check_list(struct pp_check *check, const struct pp_sink *sink)
{
	walk_fn *list = check->given.ownerless ? pp_ownerless_list : pp_matrix_list;

	for (size_t i = 0; i < check->route_count; i++)
		walk_route(list, check, &check->routes[i], sink);
}
