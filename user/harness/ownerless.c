// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/sources/given.h"
#include "lifetime.h"
#include "matrix.h"
#include "ownerless.h"
#include "peer/audit.h"
#include "peer/candidates.h"
#include "peer/choose.h"
#include "views.h"

struct subject {
	const struct pp_route *route;
	int fd;
	struct peerprobe_import import;
	bool has_failed;
};

static bool bind_whole(struct subject *subject, struct pp_result *result)
{
	struct peerprobe_import *import = &subject->import;
	int err;

	if (pp_import_has_table(import) && !pp_import_audit(import, &result->finding)) {
		if (subject->has_failed)
			pp_found_skip(&result->finding, PP_KIND_NONE, "fix the table first",
				      "no device is sent along a table that is wrong");
		return false;
	}
	err = pp_import_bind(import, subject->fd, pp_import_whole(import));
	return !err ||
	       pp_route_judge_refusal(subject->route, false, pp_likely_attach(result->attach),
				      import->failed_stage, err, &result->finding);
}

static void audit_table(struct subject *subject, struct pp_result *result)
{
	const struct peerprobe_import *import = &subject->import;
	struct pp_finding *finding = &result->finding;

	if (!pp_import_has_table(import)) {
		pp_found_skip(finding, PP_KIND_NONE, "load the module, and run as root",
			      "only the module sees the table");
		return;
	}
	result->segments = pp_known(import->table.segment_count);
	result->longest_segment = pp_known(pp_table_longest_segment(&import->table));
	if (pp_import_audit(import, finding))
		snprintf(finding->reason, sizeof(finding->reason),
			 "the table is sound; placement %s",
			 pp_placement_names[pp_import_placement(import, 0, import->size)]);
	subject->has_failed = finding->verdict == PP_FAIL;
}

/* True once @finding has a verdict. A device that the exporter does not serve gives none. */
static bool try_second(struct subject *subject, const struct pp_candidate *candidate,
		       enum pp_engine engine, struct pp_finding *finding)
{
	struct peerprobe_import *first = &subject->import, second;
	bool can_move = pp_import_placement(first, 0, first->size) != PP_PLACEMENT_SYSTEM;
	struct peerprobe_peer *peer;
	bool judged = false;

	if (pp_peer_open_candidate(candidate, engine, &peer))
		return false;
	if (!pp_import_attach(&second, peer, subject->fd, first->gpu.text, PEERPROBE_ATTACH_DYNAMIC,
			      can_move ? 0 : PEERPROBE_IMPORT_MAY_MOVE)) {
		if (pp_import_has_table(&second) && !pp_import_audit(&second, finding)) {
			pp_add_detail(finding, "that is the table of %s", peer->id.name);
			judged = finding->verdict == PP_FAIL;
		} else if (!pp_import_bind(&second, subject->fd, pp_import_whole(&second))) {
			*finding = (struct pp_finding){};
			pp_compare_peers(first, &second, finding);
			judged = true;
		}
	}
	pp_import_fini(&second);
	peerprobe_peer_close(peer);
	return judged;
}

/* Only another PCI function has a table of its own. */
static bool try_each(struct subject *subject, const struct pp_candidates *list, bool by_cpu,
		     struct pp_finding *finding)
{
	const struct pp_route *route = subject->route;

	for (const struct pp_candidate *second = list->items; second < list->items + list->count;
	     second++)
		if (!second->unlikely && (by_cpu || second->type != PP_PEER_FUNCTION) &&
		    strcmp(second->address.text, route->peer->id.address.text) != 0 &&
		    strcmp(second->address.text, route->gpu->address.text) != 0 &&
		    try_second(subject, second, by_cpu ? PP_ENGINE_CPU : PP_ENGINE_NONE, finding))
			return true;
	return false;
}

static void compare_peers(struct subject *subject, struct pp_result *result)
{
	struct pp_finding *finding = &result->finding;
	struct pp_candidates list;

	if (!bind_whole(subject, result))
		return;
	if (pp_candidates_list("", &list)) {
		pp_found_skip(finding, PP_RESOURCE_EXHAUSTED, NULL, "%s", peerprobe_error());
		return;
	}
	if (!try_each(subject, &list, false, finding) && !try_each(subject, &list, true, finding))
		pp_found_skip(finding, PP_KIND_NONE,
			      "load the module, and the driver of a second device that has a route",
			      "no second peer can read this dma-buf");
	free(list.items);
}

static void compare_with_cpu(struct subject *subject, struct pp_result *result)
{
	if (bind_whole(subject, result))
		pp_compare_with_cpu(&subject->import, subject->fd, &result->finding);
}

static void audit_unmap(struct subject *subject, struct pp_result *result)
{
	pp_check_unmap(&subject->import, result);
}

/* None says where the bytes lay, since bytes that only agree do not count as peer-to-peer. */
struct kind {
	const char *name;
	const char *direction;
	void (*run)(struct subject *subject, struct pp_result *result);
};

static const struct kind of_each_way[] = {
	{ "table", NULL, audit_table },
	{ "compare", "read", compare_peers },
	{ "unmap", NULL, audit_unmap },
	{},
};

/* The CPU's page faults may move the buffer, so it comes last, with an import of its own. */
static const struct kind of_the_buffer[] = { { "mmap", NULL, compare_with_cpu }, {} };

/* False if it was not chosen. */
static bool describe(const struct pp_matrix *matrix, const struct pp_result *common,
		     const struct kind *kind, struct pp_result *result)
{
	struct pp_range whole = { 0, common->size, .name = kind->name };

	*result = kind == of_the_buffer ?
			  pp_describe(matrix, common, kind->name) :
			  pp_describe_range(matrix, common, &whole, kind->direction);
	return pp_selection_has(&matrix->plan->cases, result->name);
}

static bool list_kinds(const struct pp_matrix *matrix, const struct pp_source *source,
		       struct pp_result common, const struct kind *kinds)
{
	struct pp_result result;

	for (const struct kind *kind = kinds; kind->name; kind++)
		if (describe(matrix, &common, kind, &result) &&
		    !matrix->sink.record(matrix->sink.context, &result))
			return false;
	return true;
}

/* If the import is refused, every case gets that verdict. */
static bool run_kinds(const struct pp_matrix *matrix, const struct pp_source *source,
		      struct pp_result common, const struct kind *kinds)
{
	struct subject subject = { matrix->route, matrix->workspace->given->fd };
	struct pp_rig rig = { .target.source = source, .location.fd = subject.fd };
	struct pp_result result;
	bool go_on = true;

	for (const struct kind *kind = kinds; go_on && kind->name; kind++) {
		if (!describe(matrix, &common, kind, &result))
			continue;
		go_on = pp_begin_case(&matrix->sink, &result);
		if (!go_on)
			break;
		if (!subject.import.attached && common.finding.verdict == PP_PASS)
			pp_matrix_import(matrix, &rig, &subject.import, &common);
		result.exporter = common.exporter;
		result.finding = common.finding;
		if (subject.import.attached)
			kind->run(&subject, &result);
		pp_end_case(&result);
		go_on = pp_matrix_record(matrix, &result);
	}
	pp_import_fini(&subject.import);
	return go_on;
}

typedef bool walk_kinds_fn(const struct pp_matrix *matrix, const struct pp_source *source,
			   struct pp_result common, const struct kind *kinds);

static bool walk(walk_kinds_fn *walk_kinds, const struct pp_matrix *matrix,
		 const struct pp_source *source)
{
	struct pp_result common = pp_describe_source(matrix, source);
	struct pp_plan plan = *matrix->plan;
	const struct pp_way *way;

	plan.one_way = true;
	common.size = plan.sizes.items[0];
	common.dmabuf_size = pp_known(common.size);
	common.true_offset = pp_known(0);
	for (size_t i = 0; (way = pp_plan_way(&plan, matrix->route->peer, i)); i++)
		if (!walk_kinds(matrix, source, pp_describe_way(matrix, &common, way), of_each_way))
			return false;
	way = pp_plan_way(&plan, matrix->route->peer, 0);
	return *matrix->suffix ||
	       walk_kinds(matrix, source, pp_describe_way(matrix, &common, way), of_the_buffer);
}

bool pp_ownerless_run(const struct pp_matrix *matrix, const struct pp_source *source)
{
	return walk(run_kinds, matrix, source);
}

bool pp_ownerless_list(const struct pp_matrix *matrix, const struct pp_source *source)
{
	return walk(list_kinds, matrix, source);
}
