// SPDX-License-Identifier: MIT
/* Walk a plan for one source: size x part x way x range x direction. */
#include <stdio.h>
#include <string.h>

#include "base/pci.h"
#include "compressed.h"
#include "exchange.h"
#include "judge/remedy.h"
#include "known.h"
#include "lifetime.h"
#include "matrix.h"
#include "peer/route.h"
#include "trouble.h"

static bool record(const struct pp_matrix *matrix, struct pp_result *result)
{
	/* No remedy may ask for another mode of a device that chooses its own. */
	enum peerprobe_attach attach = matrix->route->attaches_itself ? PEERPROBE_ATTACH_DYNAMIC :
									result->way.attach;

	pp_append(result->name, sizeof(result->name), "%s%s%s", matrix->suffix,
		  result->isolated ? "@alone" : "", result->pools_forced ? "@pools" : "");
	if (result->finding.verdict != PP_PASS)
		pp_blame_machine(matrix->roll, matrix->route, matrix->workspace, result);
	pp_fit_remedy(&(struct pp_setting){ matrix->route, result->engine, attach,
					    result->placement, result->size,
					    !strcmp(result->style, "export") },
		      &result->finding);
	pp_mark_known_fault(result, matrix->route->gpu->runtime_version.text);
	return matrix->record(matrix->context, result) && !result->ends_run;
}

/* The case for as much of @range as lies between @start and @end. */
static struct pp_result describe(const struct pp_result *common, const struct pp_range *range,
				 uint64_t start, uint64_t end, const char *direction)
{
	struct pp_result result = *common;
	char where[32];

	result.direction = direction;
	result.offset = pp_max(range->offset, start);
	result.length = pp_min(range->offset + range->length, end) - result.offset;
	result.constant = range->constant;
	result.true_offset.value += (int64_t)(result.offset - start);

	snprintf(where, sizeof(where), "+%" PRIu64, range->offset);
	snprintf(result.name, sizeof(result.name), "%s/%s/%s/%s/%s", result.memory, result.style,
		 pp_size_word(result.size).text, result.way.name, range->name ?: where);
	if (direction)
		pp_append(result.name, sizeof(result.name), "/%s", direction);
	if (result.part.known)
		pp_append(result.name, sizeof(result.name), "/part%" PRId64, result.part.value);
	return result;
}

/* If @common already has a verdict, every case gets it and nothing is tried. */
static bool run_ranges(const struct pp_matrix *matrix, struct pp_rig *rig,
		       struct peerprobe_import *import, const struct pp_result *common)
{
	struct pp_range ranges[PP_MAX_VALUES + 1];
	size_t count = pp_plan_ranges(matrix->plan, &common->way, common->size, ranges);
	uint64_t start = rig->part_start, end = rig->part_end ?: common->size;
	bool patterns_passed = true;

	for (const struct pp_range *range = ranges; range < ranges + count; range++) {
		struct pp_result read = describe(common, range, start, end, "read");
		struct pp_result write = describe(common, range, start, end, "write");
		bool writes = pp_plan_writes(matrix->plan, range);

		if (range->offset >= end || range->offset + range->length <= start)
			continue;
		if (common->finding.verdict == PP_PASS) {
			pp_exchange(rig, import, matrix->route, &read, writes ? &write : NULL);
			pp_blame_compression(rig, matrix->route, patterns_passed, &read);
			patterns_passed &= read.finding.verdict == PP_PASS;
		}
		if (!record(matrix, &read) || (writes && !record(matrix, &write)))
			return false;
	}
	return true;
}

/* A case about the import as a whole. */
static struct pp_result describe_whole(const struct pp_rig *rig, const struct pp_result *common,
				       const char *what, const char *direction)
{
	struct pp_range whole = { 0, common->size, .name = what };

	return describe(common, &whole, rig->part_start, rig->part_end ?: common->size, direction);
}

/* Every import's unmapping is audited. Only a movable buffer's is a case when it does not fail. */
static bool run_lifetime(const struct pp_matrix *matrix, struct pp_rig *rig,
			 struct peerprobe_import *import, const struct pp_result *common)
{
	bool named = common->finding.verdict == PP_PASS && rig->target.source->ops->movable &&
		     common->way.attach != PEERPROBE_ATTACH_STATIC && !matrix->plan->read_only;
	struct pp_result move = describe_whole(rig, common, "move", "read");
	struct pp_result unmap = describe_whole(rig, common, "unmap", NULL);

	if (named) {
		pp_check_move(rig, import, matrix->route, &move);
		if (!record(matrix, &move))
			return false;
	}
	if (import->attached)
		pp_check_unmap(import, &unmap);
	return (!named && unmap.finding.verdict != PP_FAIL) || record(matrix, &unmap);
}

static bool can_take(const struct peerprobe_peer *peer, const struct pp_rig *rig,
		     const struct pp_way *way, struct pp_finding *finding)
{
	const struct peerprobe_gpu *user = rig->target.gpu;

	if (!peer->mover->attaches_itself && !(peer->limits.attach_modes & 1U << way->attach))
		return pp_found_skip(finding, PP_KIND_NONE, "choose another --attach",
				     "%s cannot make a %s attachment", peer->id.name, way->name);
	if (peer->mover->engine == PP_ENGINE_GPU && user &&
	    !strcmp(peerprobe_gpu_address(user), peer->id.address.text))
		return pp_found_skip(finding, PP_KIND_NONE, "choose another --peer",
				     "%s would check its own work: it also writes this memory",
				     peer->id.name);
	return true;
}

static bool run_way(const struct pp_matrix *matrix, struct pp_rig *rig, struct pp_result common)
{
	const struct pp_route *route = matrix->route;
	struct peerprobe_import import = {};
	bool go_on;

	if (common.finding.verdict == PP_PASS &&
	    can_take(route->peer, rig, &common.way, &common.finding)) {
		int err = pp_import_attach(&import, route->peer, rig->location.fd,
					   route->gpu->address.text, common.way.attach,
					   PEERPROBE_IMPORT_MAY_MOVE);

		common.exporter = import.exporter;
		if (err)
			pp_route_judge_refusal(route, pp_rig_is_vram(rig, route), common.way.attach,
					       import.failed_stage, err, &common.finding);
	}
	go_on = run_ranges(matrix, rig, &import, &common) &&
		run_lifetime(matrix, rig, &import, &common);
	pp_import_fini(&import);
	return go_on;
}

static bool run_part(struct pp_matrix matrix, struct pp_rig *rig, struct pp_result common)
{
	struct pp_gpu_info owner = {};
	const struct pp_way *way;
	struct pp_route route;

	if (common.finding.verdict == PP_PASS) {
		common.dmabuf_size = pp_known(rig->location.dmabuf_size);
		common.true_offset = pp_known(rig->location.offset);
	}
	/* A kernel driver has VRAM to offer even where Level Zero finds no GPU. */
	if (!matrix.workspace->gpu && *rig->location.gpu) {
		snprintf(owner.address.text, sizeof(owner.address.text), "%s", rig->location.gpu);
		owner.kernel_driver = pp_pci_driver(owner.address.text);
		route = pp_route_between(&owner, matrix.route->peer);
		matrix.route = &route;
	}

	for (size_t i = 0; (way = pp_plan_way(matrix.plan, matrix.route->peer, i)); i++) {
		common.way = *way;
		common.attach = pp_peer_attach_mode(matrix.route->peer, way->attach);
		if (!run_way(&matrix, rig, common))
			return false;
	}
	return true;
}

static bool run_parts(const struct pp_matrix *matrix, struct pp_rig *rig, struct pp_result common)
{
	for (int part = 0;; part++) {
		bool more = rig->part_end && rig->part_end < common.size;

		if (part || more) {
			common.part = pp_known(part);
			common.part_start = pp_known(rig->part_start);
		}
		if (!run_part(*matrix, rig, common))
			return false;
		if (!more)
			return true;
		pp_rig_next_part(rig, &common.finding);
	}
}

static bool run_cycles(const struct pp_matrix *matrix, struct pp_rig *rig, struct pp_result result)
{
	snprintf(result.name, sizeof(result.name), "%s/%s/%s/cycles", result.memory, result.style,
		 pp_size_word(result.size).text);
	if (result.finding.verdict == PP_PASS)
		pp_rig_cycle(rig, &result.finding);
	return record(matrix, &result);
}

static struct pp_result describe_source(const struct pp_matrix *matrix,
					const struct pp_source *source)
{
	const struct peerprobe_peer *peer = matrix->route->peer;

	return (struct pp_result){
		.memory = source->memory,
		.style = source->style,
		.gpu = matrix->route->gpu->name.text,
		.peer = peer->id.name,
		.attach = pp_peer_attach_mode(peer, PEERPROBE_ATTACH_DYNAMIC),
		.second_attachment = peer->mover->attaches_itself && pp_peer_has_table(peer),
		.engine = peer->mover->engine,
		.isolated = matrix->plan->isolated,
		.pools_forced = matrix->plan->pools_forced,
	};
}

static bool set_up(const struct pp_matrix *matrix, struct pp_rig *rig,
		   const struct pp_source *source, struct pp_result *common)
{
	struct pp_finding first_look = {};
	bool ready;

	if (matrix->plan->constant_fill)
		first_look = pp_take_first_look(matrix->workspace, source, common->size,
						matrix->route, matrix->plan->attach_modes.items[0]);
	ready = pp_rig_init(rig, matrix->workspace, source, common->size, &common->finding);
	rig->first_look = first_look;
	common->pointer = rig->target.pointer;
	if (ready)
		return true;

	pp_blame_limits(common);
	/* A GPU that has only run out of memory works again once this is free. */
	pp_rig_fini(rig);
	return false;
}

/* Of the allocations of one source that are small enough for a pool. */
struct pooling {
	size_t shared;
	size_t with_offset;
};

static bool run_allocation(const struct pp_matrix *matrix, const struct pp_source *source,
			   uint64_t size, struct pooling *pooling)
{
	struct pp_result common = describe_source(matrix, source);
	struct pp_rig rig;
	bool go_on;

	common.size = size;
	if (set_up(matrix, &rig, source, &common) && pp_fits_a_pool(size)) {
		pooling->shared++;
		pooling->with_offset += !!rig.location.offset;
	}
	go_on = run_parts(matrix, &rig, common);
	/* They involve no peer, so once is enough. */
	if (go_on && source->ops->cycle && !*matrix->suffix)
		go_on = run_cycles(matrix, &rig, common);
	pp_rig_fini(&rig);
	return go_on;
}

static bool record_untested_pools(const struct pp_matrix *matrix, const struct pp_source *source)
{
	struct pp_result result = describe_source(matrix, source);

	snprintf(result.name, sizeof(result.name), "%s/%s/" PP_POOL_OFFSETS, source->memory,
		 source->style);
	pp_found_skip(&result.finding, PP_KIND_NONE,
		      "to test them, use a runtime and settings that pool small allocations",
		      "pool offsets went untested, since every %s/%s allocation lay at offset 0",
		      source->memory, source->style);
	return record(matrix, &result);
}

bool pp_matrix_run(const struct pp_matrix *whole, const struct pp_source *source)
{
	struct pp_plan plan = pp_plan_for_source(whole->plan, source);
	struct pp_matrix matrix = *whole;
	struct pp_range ranges[PP_MAX_VALUES + 1];
	struct pooling pooling = {};

	matrix.plan = &plan;
	for (size_t i = 0; i < plan.sizes.count; i++)
		if (pp_plan_ranges(&plan, NULL, plan.sizes.items[i], ranges) &&
		    !run_allocation(&matrix, source, plan.sizes.items[i], &pooling))
			return false;
	if (pooling.shared && !pooling.with_offset && !strcmp(source->style, "pooled") &&
	    !*matrix.suffix)
		return record_untested_pools(&matrix, source);
	return true;
}
