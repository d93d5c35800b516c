// SPDX-License-Identifier: MIT
/* Write a check's results into its report. */
#include <stdio.h>
#include <string.h>

#include "cli/machine.h"
#include "judge/audit.h"
#include "pairs.h"
#include "peer/import.h"
#include "report.h"
#include "report/schema.h"

#define MAX_NUMA_NODES 1024

static const char *offset_evidence(const struct pp_result *result)
{
	if (!result->true_offset.known)
		return NULL;
	return result->offset_proved ? "content" : "derived";
}

static const char *data_name(const struct pp_result *result)
{
	if (!result->direction)
		return NULL;
	return result->constant ? "constant" : "pattern";
}

/* Unlike a pointer, an iova may well be 0. */
static struct pp_text address_text(uint64_t address)
{
	struct pp_text text;

	snprintf(text.text, sizeof(text.text), "0x%" PRIx64, address);
	return text;
}

static void put_way(json_object *item, const struct pp_result *result)
{
	const struct pp_region *region = &result->region;
	json_object *registration;

	pp_put_text(item, "attach",
		    result->attach.known ? pp_attach_names[result->attach.value] : NULL);
	pp_put_text(item, "way", result->way.name);
	if (result->second_attachment)
		pp_put_text(item, "table_attach", pp_attach_names[result->way.attach]);
	if (result->engine != PP_ENGINE_RDMA || !region->length)
		return;
	registration = pp_put_object(item, "registration");
	pp_put_text(registration, "extent", pp_extent_names[result->way.extent ?: PP_EXTENT_POOL]);
	pp_put_number(registration, "offset", pp_known(region->offset));
	pp_put_number(registration, "length", pp_known(region->length));
	pp_put_text(registration, "iova", address_text(region->iova).text);
	pp_put_text(registration, "key", region->local_key ? "local" : "remote");
}

static void put_result(json_object *item, const struct pp_result *result)
{
	pp_put_text(item, "name", result->name);
	pp_report_put_finding(item, &result->finding);
	pp_put_text(item, "known_fault", result->known_fault);
	pp_put_text(item, "memory", result->memory);
	pp_put_text(item, "style", result->style);
	pp_put_number(item, "size", pp_known(result->size));
	pp_put_number(item, "offset", pp_known(result->offset));
	pp_put_number(item, "length", pp_known(result->length));
	pp_put_number(item, "part", result->part);
	pp_put_number(item, "part_start", result->part_start);
	put_way(item, result);
	pp_put_text(item, "direction", result->direction);
	pp_put_text(item, "data", data_name(result));
	pp_put_text(item, "device", result->gpu);
	if (result->isolated)
		pp_put_flag(item, "isolated", true);
	if (result->pools_forced)
		pp_put_flag(item, "pools_forced", true);
	pp_put_text(item, "peer", result->peer);
	pp_put_text(item, "engine", pp_engine_names[result->engine]);
	pp_put_text(item, "placement", pp_placement_names[result->placement]);
	pp_put_text(item, "placement_evidence", result->placement_evidence);
	pp_put_number(item, "numa_node", result->numa_node);
	pp_put_flag(item, "peer_to_peer",
		    result->finding.verdict == PP_PASS &&
			    pp_is_peer_to_peer(result->engine, result->placement));
	pp_put_address(item, "pointer", (uintptr_t)result->pointer);
	pp_put_text(item, "exporter", result->exporter);
	pp_put_number(item, "dmabuf_size", result->dmabuf_size);
	pp_put_number(item, "true_offset", result->true_offset);
	if (result->claimed_offset.known)
		pp_put_number(item, "claimed_offset", result->claimed_offset);
	pp_put_text(item, "offset_evidence", offset_evidence(result));
	pp_put_number(item, "segments", result->segments);
	pp_put_number(item, "longest_segment", result->longest_segment);
}

void pp_check_report_add(json_object *report, const struct pp_result *result)
{
	put_result(pp_push_object(pp_get(report, "results")), result);
}

json_object *pp_check_report_result(const struct pp_result *result)
{
	json_object *item = pp_new_object();

	put_result(item, result);
	return item;
}

/* Where nothing else runs, a skip is enough to keep the exit status from being 0. */
static void add_missing_gpu(json_object *report, const struct pp_check *check)
{
	struct pp_result result = pp_result_of_run("gpu");
	json_object *item = pp_push_object(pp_get(report, "results"));

	result.finding.verdict = check->unopened_gpu && check->route_count ? PP_FAIL : PP_SKIP;
	if (!check->unopened_gpu)
		result.finding.remedy = "run these cases on a machine where Level Zero finds a GPU";
	else
		result.finding.kind = PP_GPU_UNAVAILABLE;
	put_result(item, &result);
	pp_put_text(item, "reason", check->no_gpu);
	if (check->workspaces->gpu && check->route_count)
		pp_push_text(pp_get(item, "details"),
			     "to test another GPU alone, name it with --device");
}

static void add_refusal(json_object *report, const struct pp_refusal *refusal)
{
	struct pp_result result = pp_result_of_run("peer");
	const char *end = strstr(refusal->message, "; ") ?: strchr(refusal->message, '\0');

	if (*refusal->peer) {
		pp_append(result.name, sizeof(result.name), "@%s", refusal->peer);
		result.peer = refusal->peer;
	}
	pp_found_skip(&result.finding, PP_PEER_UNAVAILABLE, *end ? end + 2 : NULL, "%.*s",
		      (int)(end - refusal->message), refusal->message);
	pp_check_report_add(report, &result);
}

/* Why no case would be peer-to-peer, as far as the route tells. */
static void put_cause(json_object *summary, const struct pp_check *check)
{
	const struct pp_route *route = check->routes;
	enum peerprobe_attach attach = PEERPROBE_ATTACH_DYNAMIC;
	struct pp_finding why = {};

	if (check->route_count)
		attach = pp_likely_attach(pp_peer_attach_mode(route->peer, attach));
	if (!check->route_count)
		pp_put_text(summary, "cause",
			    check->refusal_count ? check->refusals->message : check->no_gpu);
	else if (!*route->gpu->name.text)
		pp_put_text(summary, "cause", "Level Zero has no GPU");
	else if (route->gpu->integrated)
		pp_put_text(summary, "cause", "an integrated GPU has no VRAM");
	else if (!pp_route_should_reach_vram(route, attach, &why))
		pp_put_text(summary, "cause", why.reason);
	else if (!pp_engine_is_device(route->peer->mover->engine))
		pp_put_text(summary, "cause",
			    "the CPU moved the data, not a DMA engine, a NIC or a GPU");
	else
		pp_put_text(summary, "cause", "no case in VRAM passed");
}

static void note_mover(json_object *notes, const struct peerprobe_peer *peer)
{
	struct pp_optional mode = peer->limits.own_attach;
	const char *name = peer->id.name;

	if (!pp_engine_is_device(peer->mover->engine))
		pp_push_text(notes, "%s moved no data: the CPU copied through its mapping", name);
	if (!peer->mover->attaches_itself)
		return;
	if (mode.known)
		pp_push_text(notes, "the driver of %s chooses how it attaches: %s", name,
			     pp_attach_names[mode.value]);
	else
		pp_push_text(notes, "the driver of %s chooses how it attaches, and does not say",
			     name);
	if (pp_peer_has_table(peer))
		pp_push_text(notes,
			     "%s of %s is not its own: the module attached a second time for it",
			     "the audited table", name);
}

static void describe_check(json_object *report, const struct pp_check *check)
{
	json_object *notes = pp_get(report, "notes");

	for (size_t i = 0; i < check->route_count; i++) {
		const struct pp_route *route = &check->routes[i];

		if (!pp_has_item_named(pp_get(pp_get(report, "machine"), "peers"),
				       route->peer_name))
			note_mover(notes, route->peer);
		pp_report_add_route(report, route);
		if (route->peer->mover->engine == PP_ENGINE_GPU && *route->gpu->name.text)
			pp_pairs_add(report, route);
	}
	if (*check->no_table)
		pp_push_text(notes, "%s, and no segment table was audited: %s",
			     "placement comes from the GPU driver's accounting", check->no_table);
	if (*check->no_table && !check->plan.default_attach_modes)
		pp_push_text(notes,
			     "--attach had no effect, since only the module takes that choice");
	for (size_t i = 0; i < check->refusal_count; i++)
		add_refusal(report, &check->refusals[i]);
	if (*check->left_out)
		pp_push_text(pp_get(report, "notes"), "%s", check->left_out);
	if (*check->no_gpu)
		add_missing_gpu(report, check);
	put_cause(pp_get(report, "summary"), check);
}

json_object *pp_check_report_create(const struct pp_check *check)
{
	json_object *report = pp_report_create("check"), *machine = pp_get(report, "machine");
	json_object *candidates = pp_put_object(machine, "candidates");

	pp_put_array(candidates, "devices");
	pp_put_array(candidates, "peers");
	pp_put_text(pp_put_object(report, "summary"), "cause", "no case ran");
	pp_put_array(report, "results");
	if (check)
		describe_check(report, check);
	return report;
}

static void note_long_segments(json_object *report, json_object *peer)
{
	json_object *results = pp_get(report, "results");
	const char *name = pp_get_text(peer, "name");
	uint64_t longest = 0;

	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_text_is(pp_item(results, i), "peer", name))
			longest = pp_max(longest,
					 pp_get_number(pp_item(results, i), "longest_segment"));

	if (pp_get_number(peer, "max_segment") == PP_DEFAULT_MAX_SEGMENT &&
	    longest > PP_DEFAULT_MAX_SEGMENT)
		pp_push_text(
			pp_get(report, "notes"),
			"segments of up to %s exceed PCI's default limit of 64 KiB; this is no fault, because the driver of %s sets no limit of its own",
			pp_size_text(longest).text, name);
}

static void note_numa_nodes(json_object *report)
{
	json_object *results = pp_get(report, "results");
	bool seen[MAX_NUMA_NODES] = {};
	char nodes[128] = "";

	for (size_t i = 0; i < pp_length(results); i++)
		if (pp_get(pp_item(results, i), "numa_node"))
			seen[pp_get_number(pp_item(results, i), "numa_node") % MAX_NUMA_NODES] =
				true;
	for (int node = 0; node < MAX_NUMA_NODES; node++)
		if (seen[node])
			pp_append(nodes, sizeof(nodes), "%s%d", *nodes ? ", " : "", node);
	if (*nodes)
		pp_push_text(pp_get(report, "notes"), "system memory lay on NUMA node %s", nodes);
}

static void note_missing_placement(json_object *report)
{
	json_object *results = pp_get(report, "results"), *summary = pp_get(report, "summary");

	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *result = pp_item(results, i);

		if (!pp_text_is(result, "verdict", "pass") || !pp_get(result, "direction") ||
		    !pp_text_is(result, "memory", "device") || pp_get(result, "placement"))
			continue;
		pp_push_text(pp_get(report, "notes"), "%s, so %s; the module can see it",
			     "the GPU's driver does not say where its memory lies",
			     "no pass there counts as peer-to-peer");
		pp_put_text(summary, "cause",
			    "the bytes were right, but nothing saw where they lay");
		return;
	}
}

static void summarise(json_object *report)
{
	json_object *summary = pp_get(report, "summary"), *results = pp_get(report, "results");
	struct pp_totals totals = pp_totals_of(results);
	size_t peer_to_peer = 0, known = 0;

	for (size_t i = 0; i < pp_length(results); i++) {
		peer_to_peer += pp_get_flag(pp_item(results, i), "peer_to_peer");
		known += !!pp_get(pp_item(results, i), "known_fault");
	}
	pp_put_number(summary, "passed", pp_known(totals.passed));
	pp_put_number(summary, "failed", pp_known(totals.failed));
	pp_put_number(summary, "known_faults", pp_known(known));
	pp_put_number(summary, "skipped", pp_known(totals.skipped));
	pp_put_number(summary, "peer_to_peer", pp_known(peer_to_peer));
	if (peer_to_peer)
		json_object_object_del(summary, "cause");
}

void pp_check_report_finish(json_object *report)
{
	json_object *peers = pp_get(pp_get(report, "machine"), "peers");

	for (size_t i = 0; i < pp_length(peers); i++)
		note_long_segments(report, pp_item(peers, i));
	note_numa_nodes(report);
	note_missing_placement(report);
	pp_pairs_finish(report);
	summarise(report);
}

const struct pp_schema pp_check_schema[] = {
	{ "results", json_type_array, true, .keys = pp_result_schema, .unique_names = true },
	{ "pairs", json_type_array, .keys = pp_pair_schema },
	{},
};
