// SPDX-License-Identifier: MIT
/* Walk a plan for one source: size x part x way x range x direction. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/pci.h"
#include "compressed.h"
#include "cpu_view.h"
#include "exchange.h"
#include "judge/remedy.h"
#include "known.h"
#include "lifetime.h"
#include "matrix.h"
#include "peer/route.h"
#include "runtime_fds.h"
#include "trouble.h"

bool pp_matrix_record(const struct pp_matrix *matrix, struct pp_result *result)
{
	/* No remedy may ask for another mode of a device that chooses its own. */
	enum peerprobe_attach attach = matrix->route->attaches_itself ? PEERPROBE_ATTACH_DYNAMIC :
									result->way.attach;

	if (!pp_blame_wrong_close(result) && result->finding.verdict != PP_PASS)
		pp_blame_machine(matrix->roll, matrix->route, matrix->workspace, result);
	pp_fit_remedy(&(struct pp_setting){ matrix->route, result->engine, attach,
					    result->placement, result->size,
					    !strcmp(result->style, "export") },
		      &result->finding);
	pp_mark_known_fault(result, matrix->route->gpu->runtime_version.text);
	return matrix->sink.record(matrix->sink.context, result) && !result->ends_run;
}

/* The case for as much of @range as lies in the part that @rig has exported. */
static struct pp_result describe(const struct pp_matrix *matrix, const struct pp_rig *rig,
				 const struct pp_result *common, const struct pp_range *range,
				 const char *direction)
{
	struct pp_result result = pp_describe_range(matrix, common, range, direction);
	uint64_t end = pp_min(range->offset + range->length, rig->part_end ?: common->size);

	result.offset = pp_max(range->offset, rig->part_start);
	result.length = end - pp_min(result.offset, end);
	result.true_offset.value += (int64_t)(result.offset - rig->part_start);
	return result;
}

/* If @common already has a verdict, every case gets it and nothing is tried. */
static bool run_ranges(const struct pp_matrix *matrix, struct pp_rig *rig,
		       struct peerprobe_import *import, const struct pp_result *common,
		       const struct pp_agenda *agenda)
{
	bool tried = common->finding.verdict == PP_PASS, patterns_passed = true;

	for (const struct pp_entry *entry = agenda->entries;
	     entry < agenda->entries + agenda->count; entry++) {
		struct pp_result read = describe(matrix, rig, common, &entry->range, "read");
		struct pp_result write = describe(matrix, rig, common, &entry->range, "write");

		if (!read.length)
			continue;
		if (tried) {
			if (!pp_begin_case(&matrix->sink, &read))
				return false;
			pp_exchange(rig, import, matrix->route, &read,
				    entry->writes ? &write : NULL, &matrix->sink);
			pp_blame_compression(rig, matrix->route, patterns_passed, &read);
			patterns_passed &= read.finding.verdict == PP_PASS;
		}
		rig->read_has_failed |= read.finding.verdict == PP_FAIL;
		read.unlisted = !entry->lists_read;
		if (((!read.unlisted || (tried && read.finding.verdict == PP_FAIL)) &&
		     !pp_matrix_record(matrix, &read)) ||
		    (entry->writes && !pp_matrix_record(matrix, &write)))
			return false;
	}
	return true;
}

/* Every import's unmapping is audited, whether or not that is a case when it passes. */
static bool run_lifetime(const struct pp_matrix *matrix, struct pp_rig *rig,
			 struct peerprobe_import *import, const struct pp_result *common,
			 const struct pp_agenda *agenda)
{
	struct pp_result move = describe(matrix, rig, common, &PP_MOVE_RANGE(common->size), "read");
	struct pp_result unmap = describe(matrix, rig, common, &PP_UNMAP_RANGE(common->size), NULL);

	if (agenda->moves && import->attached) {
		if (!pp_begin_case(&matrix->sink, &move))
			return false;
		pp_check_move(rig, import, matrix->route, &move);
		pp_end_case(&move);
	}
	if (agenda->moves && !pp_matrix_record(matrix, &move))
		return false;
	if (!import->attached)
		return !agenda->lists_unmap || pp_matrix_record(matrix, &unmap);

	/* The import has to end, even if the run is to stop. */
	pp_begin_case(&matrix->sink, &unmap);
	pp_check_unmap(import, &unmap);
	pp_end_case(&unmap);
	unmap.unlisted = !agenda->lists_unmap;
	return (unmap.unlisted && unmap.finding.verdict != PP_FAIL) ||
	       pp_matrix_record(matrix, &unmap);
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

bool pp_matrix_import(const struct pp_matrix *matrix, const struct pp_rig *rig,
		      struct peerprobe_import *import, struct pp_result *result)
{
	const struct pp_route *route = matrix->route;
	int err;

	if (!can_take(route->peer, rig, &result->way, &result->finding))
		return false;
	err = pp_import_attach(import, route->peer, rig->location.fd, route->gpu->address.text,
			       result->way.attach, PEERPROBE_IMPORT_MAY_MOVE);
	result->exporter = import->exporter;
	return !err || pp_route_judge_refusal(route, pp_rig_is_vram(rig, route), result->way.attach,
					      import->failed_stage, err, &result->finding);
}

static bool run_way(const struct pp_matrix *matrix, const struct pp_source *source,
		    struct pp_rig *rig, struct pp_result common)
{
	struct peerprobe_import import = {};
	struct pp_agenda agenda;
	struct pp_result first;
	bool go_on;

	if (!pp_agenda_make(matrix, source, &common, &agenda))
		return true;
	if (common.finding.verdict == PP_PASS) {
		if (pp_agenda_first(matrix, source, &common, &first) &&
		    !pp_begin_case(&matrix->sink, &first))
			return false;
		pp_matrix_import(matrix, rig, &import, &common);
	}
	go_on = run_ranges(matrix, rig, &import, &common, &agenda) &&
		run_lifetime(matrix, rig, &import, &common, &agenda);
	pp_import_fini(&import);
	return go_on;
}

/* The CPU's page faults may move the buffer, so this comes last, and no import is left by then. */
static void check_mmap(const struct pp_matrix *matrix, struct pp_rig *rig,
		       struct peerprobe_import *import, struct pp_result *result)
{
	uint8_t *mapped = pp_map_for_cpu(rig->location.fd, 0, rig->location.dmabuf_size,
					 &result->finding);
	bool was_read = mapped && pp_matrix_import(matrix, rig, import, result) &&
			pp_take_peers_view(rig, import, matrix->route, result);

	pp_import_fini(import);
	if (was_read)
		pp_compare_cpu_view(rig, mapped, result);
	else if (result->finding.verdict == PP_FAIL && rig->read_has_failed)
		pp_found_skip(&result->finding, PP_KIND_NONE, PP_FIX_THE_READ,
			      "the read failed, so the CPU's view has nothing to be compared with");
	if (mapped)
		munmap(mapped, rig->location.dmabuf_size);
}

static bool run_mmap(const struct pp_matrix *matrix, struct pp_rig *rig, struct pp_result common)
{
	struct peerprobe_import import = {};
	struct pp_result result;

	common = pp_describe_way(matrix, &common,
				 pp_plan_way(matrix->plan, matrix->route->peer, 0));
	result = pp_describe(matrix, &common, "mmap");
	if (result.finding.verdict == PP_PASS) {
		if (!pp_begin_case(&matrix->sink, &result))
			return false;
		check_mmap(matrix, rig, &import, &result);
		pp_end_case(&result);
	}
	return pp_matrix_record(matrix, &result);
}

static bool run_part(struct pp_matrix matrix, const struct pp_source *source, struct pp_rig *rig,
		     struct pp_result common)
{
	struct pp_gpu_info owner = {};
	const struct pp_way *way;
	struct pp_route route;

	if (common.finding.verdict == PP_PASS) {
		common.dmabuf_size = pp_known(rig->location.dmabuf_size);
		common.true_offset = pp_known(rig->location.offset);
	}
	/* A kernel driver has VRAM to offer even where Level Zero finds no GPU. */
	if (!*matrix.route->gpu->name.text && *rig->location.gpu) {
		snprintf(owner.address.text, sizeof(owner.address.text), "%s", rig->location.gpu);
		owner.kernel_driver = pp_pci_driver(owner.address.text);
		route = pp_route_between(&owner, matrix.route->peer);
		matrix.route = &route;
	}

	for (size_t i = 0; (way = pp_plan_way(matrix.plan, matrix.route->peer, i)); i++)
		if (!run_way(&matrix, source, rig, pp_describe_way(&matrix, &common, way)))
			return false;
	return !pp_agenda_has_mmap(&matrix, &common) || run_mmap(&matrix, rig, common);
}

static bool run_parts(const struct pp_matrix *matrix, const struct pp_source *source,
		      struct pp_rig *rig, struct pp_result common)
{
	for (int part = 0;; part++) {
		bool more = rig->part_end && rig->part_end < common.size;

		if (part || more) {
			common.part = pp_known(part);
			common.part_start = pp_known(rig->part_start);
		}
		if (!run_part(*matrix, source, rig, common))
			return false;
		if (!more)
			return true;
		pp_rig_next_part(rig, &common.finding);
	}
}

static bool run_cycles(const struct pp_matrix *matrix, struct pp_rig *rig,
		       const struct pp_result *common)
{
	struct pp_result result = pp_describe(matrix, common, "cycles");

	if (result.finding.verdict == PP_PASS) {
		if (!pp_begin_case(&matrix->sink, &result))
			return false;
		pp_rig_cycle(rig, &result.finding);
		pp_end_case(&result);
	}
	return pp_matrix_record(matrix, &result);
}

/* Every allocation is watched, whether or not that is a case when it passes. */
static bool run_fds(const struct pp_matrix *matrix, const struct pp_source *source,
		    const struct pp_result *common, struct pp_runtime_fds before)
{
	struct pp_result result = pp_describe(matrix, common, "fds");

	result.unlisted = !pp_agenda_lists_fds(matrix, source, common);
	if (result.unlisted)
		result.finding = (struct pp_finding){};
	result.start_ns = pp_now_ns();
	pp_check_runtime_fds(matrix, source, before, &result);
	pp_end_case(&result);
	return (result.unlisted && result.finding.verdict != PP_FAIL && !pp_fd_watch_check()) ||
	       pp_matrix_record(matrix, &result);
}

static bool set_up(const struct pp_matrix *matrix, struct pp_rig *rig,
		   const struct pp_source *source, struct pp_result *common)
{
	struct pp_result allocation = pp_describe(matrix, common, "");
	uint64_t key = pp_data_key(matrix->plan->seed, allocation.name);
	struct pp_finding first_look = {};
	bool ready;

	if (matrix->plan->constant_fill)
		first_look = pp_take_first_look(matrix->workspace, source, common->size, ~key,
						matrix->route, matrix->plan->attach_modes.items[0]);
	ready = pp_rig_init(rig, matrix->workspace, source, common->size, key, &common->finding);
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
	struct pp_result common = pp_describe_source(matrix, source), first;
	struct pp_runtime_fds before = pp_fd_watch_count();
	struct pp_rig rig;
	bool go_on;

	common.size = size;
	if (!pp_agenda_first(matrix, source, &common, &first))
		return true;
	if (!pp_begin_case(&matrix->sink, &first))
		return false;
	if (set_up(matrix, &rig, source, &common) && pp_fits_a_pool(size)) {
		pooling->shared++;
		pooling->with_offset += !!rig.location.offset;
	}
	go_on = run_parts(matrix, source, &rig, common);
	if (go_on && pp_agenda_has_cycles(matrix, source, &common))
		go_on = run_cycles(matrix, &rig, &common);
	pp_rig_fini(&rig);
	return go_on && run_fds(matrix, source, &common, before);
}

static bool record_untested_pools(const struct pp_matrix *matrix, const struct pp_source *source)
{
	struct pp_result common = pp_describe_source(matrix, source);
	struct pp_result result = pp_describe(matrix, &common, PP_POOL_OFFSETS);

	pp_found_skip(&result.finding, PP_KIND_NONE,
		      "to test them, use a runtime and settings that pool small allocations",
		      "pool offsets went untested, since every %s/%s allocation lay at offset 0",
		      source->memory, source->style);
	result.unlisted = true;
	return pp_matrix_record(matrix, &result);
}

bool pp_matrix_run(const struct pp_matrix *whole, const struct pp_source *source)
{
	struct pp_plan plan = pp_plan_for_source(whole->plan, source);
	struct pp_matrix matrix = *whole;
	struct pooling pooling = {};

	matrix.plan = &plan;
	for (size_t i = 0; i < plan.sizes.count; i++)
		if (!run_allocation(&matrix, source, plan.sizes.items[i], &pooling))
			return false;
	if (pooling.shared && !pooling.with_offset && !strcmp(source->style, "pooled") &&
	    !*matrix.suffix)
		return record_untested_pools(&matrix, source);
	return true;
}
