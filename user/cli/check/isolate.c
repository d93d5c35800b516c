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
static json_object *run_alone(struct pp_check_options *options, struct progress *progress)
{
	json_object *report = NULL;
	char mask[16];

	options->affinity_mask = mask;
	for (int i = 0; !report && !stopped_by && i < PP_MAX_GPUS; i++) {
		snprintf(mask, sizeof(mask), "%d", i);
		collect_results(options, progress, &report);
	}
	options->affinity_mask = NULL;
	/* The mask went past the last GPU. */
	if (pp_get_flag(report, "complete") && !pp_length(devices_of(report, "devices"))) {
		json_object_put(report);
		return NULL;
	}
	return report;
}

/* The run alone has its own skip for whatever it left untested too. */
static void merge(json_object *report, json_object *alone)
{
	json_object *results = pp_get(report, "results");
	bool complete = pp_get_flag(alone, "complete");

	for (size_t i = pp_length(results); complete && i--;)
		if (says_untested(pp_item(results, i)))
			json_object_array_del_idx(results, i, 1);
	pp_push_all(results, pp_get(alone, "results"));
	pp_put_flag(report, "complete", complete);
}

static json_object *run_with_forced_pools(struct pp_check_options *options,
					  struct progress *progress, json_object *notes)
{
	json_object *report = NULL;

	options->force_pools = true;
	if (!collect_results(options, progress, &report))
		pp_push_text(notes, "%s, so the cases marked 'forced' ran with its debug keys %s",
			     "the runtime does not pool while it sees several GPUs",
			     "turning the pools on");
	return report;
}

static json_object *run_isolated(struct pp_check_options *options, struct progress *progress,
				 json_object *notes)
{
	json_object *report = run_alone(options, progress);

	if (report)
		pp_push_text(notes, "%s, so the cases marked 'alone' ran with only %s",
			     "pool offsets went untested while the runtime saw several GPUs",
			     options->device);
	else
		pp_push_text(notes,
			     "%s could not be isolated with ZE_AFFINITY_MASK, to test its pools",
			     options->device);
	return report;
}

void test_pools_alone(const struct pp_check_options *wanted, struct progress *progress,
		      json_object *report)
{
	json_object *peer = pp_item(devices_of(report, "peers"), 0), *again;
	struct pp_check_options options = *wanted;

	choose_untested(&options.plan, pp_get(report, "results"));
	if (!options.plan.sources.count || !pp_get_flag(report, "complete") ||
	    pp_length(pp_get(devices_of(report, "candidates"), "devices")) < 2)
		return;
	options.device = pp_get_text(pp_item(devices_of(report, "devices"), 0), "name");
	options.peer = pp_get_text(peer, "name");
	options.engine = PP_ENGINE_DMA + pp_parse_choice(pp_get_text(peer, "engine"), ENGINES);

	/* A mask would hide the peer too, if that is a GPU. */
	if (options.engine == PP_ENGINE_GPU)
		again = run_with_forced_pools(&options, progress, pp_get(report, "notes"));
	else
		again = run_isolated(&options, progress, pp_get(report, "notes"));
	if (again)
		merge(report, again);
	json_object_put(again);
}
