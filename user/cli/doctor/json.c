// SPDX-License-Identifier: MIT
#include "cli/machine.h"
#include "peer/choose.h"
#include "report.h"
#include "report/schema.h"

static const struct {
	const char *name;
	const char *verdict;
} statuses[] = {
	[PP_STATUS_OK] = { "ok", "pass" },	     [PP_STATUS_NOTE] = { "note", "skip" },
	[PP_STATUS_WARNING] = { "warning", "skip" }, [PP_STATUS_UNKNOWN] = { "unknown", "skip" },
	[PP_STATUS_PROBLEM] = { "problem", "fail" },
};

static const char *const evidence_names[] = {
	[PP_BY_SYSFS] = "sysfs",
	[PP_BY_KERNEL] = "kernel",
	[PP_BY_TRIAL] = "trial",
};

static const char *answer_name(enum pp_answer answer)
{
	static const char *const names[] = { "no", "unknown", "yes" };

	return names[answer - PP_NO];
}

static struct pp_optional distance_of(const struct pp_remark *route)
{
	return (struct pp_optional){ route->allowed == PP_YES, route->path.distance };
}

static void put_lines(json_object *array, const struct pp_lines *lines)
{
	for (unsigned int i = 0; i < lines->count; i++)
		pp_push_text(array, "%s", lines->items[i]);
}

static void put_remark(json_object *item, const struct pp_remark *remark)
{
	pp_put_text(item, "name", remark->name);
	pp_put_text(item, "subject", remark->subject);
	pp_put_text(item, "status", statuses[remark->status].name);
	pp_put_text(item, "verdict", statuses[remark->status].verdict);
	pp_put_text(item, "kind", pp_kinds[remark->kind].name);
	pp_put_text(item, "reason", remark->reason);
	put_lines(pp_put_array(item, "details"), &remark->details);
	pp_put_text(item, "remedy", remark->remedy);
	if (remark->commands.count)
		put_lines(pp_put_array(item, "commands"), &remark->commands);
	if (remark->mover)
		pp_put_text(item, "mover", remark->mover);
	if (!remark->peer)
		return;

	pp_put_text(item, "device", remark->gpu->info.name.text);
	pp_put_text(item, "peer", remark->peer->id.name);
	pp_put_text(item, "allowed", answer_name(remark->allowed));
	pp_put_number(item, "distance", distance_of(remark));
	pp_put_text(item, "evidence", evidence_names[remark->evidence]);
}

static void put_gpu(json_object *item, const struct pp_machine *facts,
		    const struct pp_gpu_facts *gpu)
{
	const struct pp_gpu_info *info = &gpu->info;
	json_object *tiles;

	pp_report_put_gpu(item, info);
	/* Every card has some, so 0 means that it could not be read. */
	if (!info->vram_size && !info->integrated)
		pp_put_shared(item, "vram_size", NULL);
	pp_put_text(item, "render_node", gpu->render_node.text);

	tiles = pp_put_array(item, "tiles");
	for (size_t i = 0; i < facts->runtime.count; i++)
		if (pp_is_tile_of(&facts->runtime.devices[i], gpu))
			pp_push_text(tiles, "%s", facts->runtime.devices[i].name.text);
}

/* check has the CPU stand in for a device only if none was named, and no other moves data. */
static enum pp_engine engine_of(const struct pp_diagnosis *diagnosis,
				const struct pp_peer_facts *peer)
{
	const struct pp_machine *facts = diagnosis->facts;
	bool left_out = facts->named_peer || diagnosis->has_free_channel ||
			peer->id.type == PP_PEER_GPU;

	if (pp_needs_no_module(peer) ? peer->moves : !peer->busy)
		return pp_engine_of(peer);
	for (size_t i = 0; i < facts->peer_count; i++)
		left_out |= facts->peers[i].moves;
	return left_out ? PP_ENGINE_NONE : PP_ENGINE_CPU;
}

/* As in other reports, the distance is to the first GPU that is not the peer itself. */
static void put_peer(json_object *item, const struct pp_diagnosis *diagnosis,
		     const struct pp_peer_facts *peer)
{
	const struct pp_remark *route = diagnosis->remarks;
	struct peerprobe_peer described = {
		.id = peer->id,
		.driver = peer->function->driver,
		.mover = pp_choose_mover(peer->id.type, PP_ENGINE_NONE),
		.iommu = peer->function->iommu,
		.chosen_because = peer->chosen_because,
	};
	struct pp_optional distance = {};

	while (route && route->peer != peer)
		route = route->next;
	if (route && diagnosis->facts->kernel.p2pdma != PP_NO)
		distance = distance_of(route);

	pp_report_put_peer(item, &described, distance);
	pp_put_text(item, "engine", pp_engine_names[engine_of(diagnosis, peer)]);
}

static void put_machine(json_object *machine, const struct pp_diagnosis *diagnosis)
{
	const struct pp_machine *facts = diagnosis->facts;

	if (facts->runtime.count)
		pp_put_text(machine, "runtime", facts->runtime.devices[0].runtime_version.text);
	pp_put_text(machine, "loader", facts->runtime.loader_version.text);
	pp_put_text(machine, "iommu", pp_iommu_names[diagnosis->iommu]);
	for (size_t i = 0; i < facts->gpu_count; i++)
		put_gpu(pp_push_object(pp_get(machine, "devices")), facts, &facts->gpus[i]);
	for (size_t i = 0; i < facts->peer_count; i++)
		if (facts->peers[i].chosen_because)
			put_peer(pp_push_object(pp_get(machine, "peers")), diagnosis,
				 &facts->peers[i]);
}

static void put_trees(json_object *trees, const struct pp_diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->facts->gpu_count; i++) {
		const struct pp_gpu_facts *gpu = &diagnosis->facts->gpus[i];
		json_object *tree;

		if (gpu->info.integrated)
			continue;
		tree = pp_push_object(trees);
		pp_put_text(tree, "device", gpu->info.name.text);
		pp_doctor_put_tree(pp_put_array(tree, "nodes"), diagnosis, gpu);
	}
}

static void put_summary(json_object *summary, const struct pp_diagnosis *diagnosis,
			struct pp_totals totals)
{
	const struct pp_remark *route = diagnosis->best_route, *way = diagnosis->way;

	pp_put_text(summary, "answer", answer_name(diagnosis->answer));
	pp_put_text(summary, "device", route ? route->gpu->info.name.text : NULL);
	pp_put_text(summary, "peer", route ? route->peer->id.name : NULL);
	pp_put_text(summary, "mover", way ? pp_engine_names[pp_engine_of(way->peer)] : NULL);
	pp_put_text(summary, "next", diagnosis->next);
	pp_put_number(summary, "passed", pp_known(totals.passed));
	pp_put_number(summary, "failed", pp_known(totals.failed));
	pp_put_number(summary, "skipped", pp_known(totals.skipped));
}

json_object *pp_doctor_report(const struct pp_diagnosis *diagnosis)
{
	json_object *report = pp_report_create("doctor");
	json_object *results = pp_put_array(report, "results");

	put_machine(pp_get(report, "machine"), diagnosis);
	for (const struct pp_remark *remark = diagnosis->remarks; remark; remark = remark->next)
		put_remark(pp_push_object(results), remark);
	put_trees(pp_put_array(report, "trees"), diagnosis);
	put_summary(pp_put_object(report, "summary"), diagnosis, pp_totals_of(results));
	if (diagnosis->facts->kernel.virtual_machine && diagnosis->facts->gpu_count)
		pp_push_text(pp_get(report, "notes"), "this is a virtual machine: %s",
			     "the host's own bridges and ACS settings cannot be seen");
	return report;
}

const struct pp_schema pp_doctor_schema[] = {
	{ "results", json_type_array, true, .keys = pp_result_schema },
	{},
};
