// SPDX-License-Identifier: MIT
/* Walk a plan: source x size x attach mode x range x direction. */
#include <stdio.h>

#include "exchange.h"
#include "matrix.h"

static struct pp_result describe(const struct pp_matrix *matrix, const struct pp_result *common,
				 const struct pp_range *range, const char *direction)
{
	struct pp_result result = *common;
	char where[32] = "fill";

	result.direction = direction;
	result.offset = range->offset;
	result.length = range->length;
	result.constant = range->constant;
	result.true_offset.value += (int64_t)range->offset;

	if (!range->constant)
		snprintf(where, sizeof(where), "+%" PRIu64, range->offset);
	snprintf(result.name, sizeof(result.name), "%s/%s/%s/%s/%s/%s", result.memory, result.style,
		 pp_size_word(result.size).text, pp_attach_names[result.attach], where, direction);
	if (matrix->name_peer)
		pp_append(result.name, sizeof(result.name), "@%s", result.peer);
	return result;
}

/* If @common already has a verdict, every case gets it and nothing is tried. */
static bool run_ranges(const struct pp_matrix *matrix, struct pp_rig *rig,
		       struct peerprobe_import *import, const struct pp_result *common)
{
	struct pp_range ranges[PP_MAX_VALUES + 1];
	size_t count = pp_plan_ranges(matrix->plan, common->size, ranges);

	for (size_t i = 0; i < count; i++) {
		struct pp_result read = describe(matrix, common, &ranges[i], "read");
		struct pp_result write = describe(matrix, common, &ranges[i], "write");
		bool writes = pp_plan_writes(matrix->plan, &ranges[i]);

		if (common->finding.verdict == PP_PASS)
			pp_exchange(rig, import, matrix->route, &read, writes ? &write : NULL);
		if (!matrix->record(matrix->context, &read) ||
		    (writes && !matrix->record(matrix->context, &write)))
			return false;
	}
	return true;
}

static bool run_attach_mode(const struct pp_matrix *matrix, struct pp_rig *rig,
			    struct pp_result common)
{
	const struct pp_route *route = matrix->route;
	struct peerprobe_import import = {};
	bool go_on;

	if (common.finding.verdict == PP_PASS) {
		int err = pp_import_init(&import, route->peer, rig->location.fd,
					 route->gpu->address.text, common.attach,
					 PEERPROBE_IMPORT_MAY_MOVE);

		common.exporter = import.exporter;
		if (err)
			pp_route_judge_refusal(route, pp_rig_is_vram(rig, route), common.attach,
					       import.failed_stage, err, &common.finding);
	}
	go_on = run_ranges(matrix, rig, &import, &common);
	pp_import_fini(&import);
	return go_on;
}

static bool run_allocation(const struct pp_matrix *matrix, const struct pp_source *source,
			   uint64_t size)
{
	const struct pp_values *modes = &matrix->plan->attach_modes;
	struct pp_result common = {
		.memory = source->memory,
		.style = source->style,
		.gpu = matrix->route->gpu->name.text,
		.peer = matrix->route->peer->id.name,
		.dma = matrix->route->peer->dma,
		.size = size,
	};
	struct pp_rig rig;
	bool go_on = true;

	if (pp_rig_init(&rig, matrix->workspace, source, size, &common.finding)) {
		common.dmabuf_size = pp_known(rig.location.dmabuf_size);
		common.true_offset = pp_known(rig.location.offset);
	}
	common.pointer = rig.target.pointer;

	for (size_t i = 0; go_on && i < modes->count; i++) {
		common.attach = modes->items[i];
		go_on = run_attach_mode(matrix, &rig, common);
	}
	pp_rig_fini(&rig);
	return go_on;
}

bool pp_matrix_run(const struct pp_matrix *matrix)
{
	const struct pp_plan *plan = matrix->plan;
	struct pp_range ranges[PP_MAX_VALUES + 1];

	for (size_t i = 0; i < plan->sources.count; i++)
		for (size_t j = 0; j < plan->sizes.count; j++)
			if (pp_plan_ranges(plan, plan->sizes.items[j], ranges) &&
			    !run_allocation(matrix, &pp_sources[plan->sources.items[i]],
					    plan->sizes.items[j]))
				return false;
	return true;
}
