// SPDX-License-Identifier: MIT
/* The head of a check's report: its devices, and what stands in the way of its cases. */
#include <stdio.h>
#include <string.h>

#include "cli/machine.h"
#include "pairs.h"
#include "peer/import.h"
#include "report.h"
#include "report/schema.h"

static json_object *add_result(json_object *report, const struct pp_result *result)
{
	json_object *item = pp_check_report_result(result);

	pp_push_shared(pp_get(report, "results"), item);
	json_object_put(item);
	return pp_item(pp_get(report, "results"), pp_length(pp_get(report, "results")) - 1);
}

/* Where nothing else runs, a skip is enough to keep the exit status from being 0. */
static void add_missing_gpu(json_object *report, const struct pp_check *check)
{
	struct pp_result result = pp_result_of_run("gpu");
	json_object *item;

	result.finding.verdict = check->unopened_gpu && check->route_count ? PP_FAIL : PP_SKIP;
	if (!check->unopened_gpu)
		result.finding.remedy = "run these cases on a machine where Level Zero finds a GPU";
	else
		result.finding.kind = PP_GPU_UNAVAILABLE;
	item = add_result(report, &result);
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
	add_result(report, &result);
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
	else if (check->given.ownerless)
		pp_put_text(
			summary, "cause",
			"the CPU cannot write the dma-buf, so nobody knows which bytes are right");
	else if (route->gpu->foreign && !*route->gpu->name.text)
		pp_put_text(summary, "cause", "the dma-buf is no device's memory");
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

	if (check->route_count && *check->given.notice)
		pp_push_text(notes, "%s", check->given.notice);
	for (size_t i = 0; i < check->route_count; i++) {
		const struct pp_route *route = &check->routes[i];

		if (!pp_has_item_named(pp_get(pp_get(report, "machine"), "peers"),
				       route->peer_name))
			note_mover(notes, route->peer);
		pp_report_add_route(report, route);
		if (route->peer->mover->engine == PP_ENGINE_GPU && *route->gpu->name.text &&
		    !route->gpu->foreign)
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

const struct pp_schema pp_check_schema[] = {
	{ "results", json_type_array, true, .keys = pp_result_schema, .unique_names = true },
	{ "pairs", json_type_array, .keys = pp_pair_schema },
	{ "summary", json_type_object },
	{ "running", json_type_object },
	{ "expectations", json_type_array },
	{ "links", json_type_array },
	{ "soak", json_type_object },
	{ "sweep", json_type_object },
	{},
};
