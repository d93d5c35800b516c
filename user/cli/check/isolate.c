// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include "cli/options.h"
#include "cli/stop.h"
#include "isolate.h"

static bool says_untested(json_object *result)
{
	const char *last_word = strrchr(pp_get_text(result, "name"), '/');

	return last_word && !strcmp(last_word + 1, PP_POOL_OFFSETS);
}

static json_object *devices_of(json_object *report, const char *key)
{
	return pp_get(pp_get(report, "machine"), key);
}

bool needs_pools_alone(json_object *report)
{
	json_object *results = pp_get(report, "results");

	for (size_t i = 0; i < pp_length(results); i++)
		if (says_untested(pp_item(results, i)))
			return pp_length(pp_get(devices_of(report, "candidates"), "devices")) > 1;
	return false;
}

static void choose_untested(struct pp_plan *plan, json_object *results)
{
	plan->sources.count = 0;
	for (size_t i = 0; i < pp_length(results); i++) {
		json_object *result = pp_item(results, i);
		char source[64];

		if (!says_untested(result))
			continue;
		snprintf(source, sizeof(source), "%s/%s", pp_get_text(result, "memory"),
			 pp_get_text(result, "style"));
		pp_plan_add_memory(plan, source);
	}
}

/* A mask counts GPUs in an order that only the runtime knows, so try each until it is ours. */
static int run_isolated(struct check_request request, struct recorder *recorder)
{
	json_object *notes = pp_get(recorder->report, "notes");
	int collected = -ENOENT;
	char mask[16];

	request.options.affinity_mask = mask;
	for (int i = 0; collected < 0 && !stopped_by && i < PP_MAX_GPUS; i++) {
		snprintf(mask, sizeof(mask), "%d", i);
		collected = collect_results(&request, recorder, NULL);
	}
	/* With no GPU, the mask went past the last. */
	if (collected < 0 || collected == COLLECTED_NO_GPU)
		pp_push_text(notes,
			     "%s could not be isolated with ZE_AFFINITY_MASK, to test its pools",
			     request.options.device);
	else
		pp_push_text(notes, "%s, so the cases marked 'alone' ran with only %s",
			     "pool offsets went untested while the runtime saw several GPUs",
			     request.options.device);
	return collected;
}

static int run_with_forced_pools(struct check_request request, struct recorder *recorder)
{
	int collected;

	request.options.force_pools = true;
	collected = collect_results(&request, recorder, NULL);
	if (collected >= 0)
		pp_push_text(pp_get(recorder->report, "notes"),
			     "%s, so the cases marked 'forced' ran with its debug keys %s",
			     "the runtime does not pool while it sees several GPUs",
			     "turning the pools on");
	return collected;
}

bool test_pools_alone(const struct check_request *wanted, struct recorder *recorder)
{
	json_object *report = recorder->report, *results = pp_get(report, "results");
	json_object *peer = pp_item(devices_of(report, "peers"), 0);
	struct check_request request = *wanted;
	struct pp_check_options *options = &request.options;
	int collected;

	choose_untested(&options->plan, results);
	options->device = pp_get_text(pp_item(devices_of(report, "devices"), 0), "name");
	options->peer = pp_get_text(peer, "name");
	options->engine = PP_ENGINE_DMA + pp_parse_choice(pp_get_text(peer, "engine"), ENGINES);
	request.requires_p2p = false;

	/* A mask would hide the peer too, if that is a GPU. */
	collected = options->engine == PP_ENGINE_GPU ? run_with_forced_pools(request, recorder) :
						       run_isolated(request, recorder);
	/* That run has its own skip for whatever it left untested too. */
	for (size_t i = pp_length(results); collected == COLLECTED_ALL && i--;)
		if (says_untested(pp_item(results, i)))
			recorder_forget(recorder, i);
	return collected != COLLECTED_PART;
}
