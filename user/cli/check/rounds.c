// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "harness/load.h"
#include "harness/sweep.h"
#include "harness/usage.h"
#include "rounds.h"

struct rounds {
	const struct pp_sink *sink;
	uint64_t done;
	bool tried; /* some case was no skip */
	bool lost; /* some case ended the run */
	struct pp_usage first, last;
	struct pp_usage_trend trend;
	uint64_t measured_after;
};

static bool record(void *context, const struct pp_result *result)
{
	struct rounds *rounds = context;

	rounds->tried |= result->finding.verdict != PP_SKIP;
	rounds->lost |= result->ends_run;
	return rounds->sink->record(rounds->sink->context, result);
}

static bool begin(void *context, const struct pp_result *result)
{
	const struct pp_sink *sink = ((struct rounds *)context)->sink;

	return sink->begin(sink->context, result);
}

static bool is_power_of_two(uint64_t number)
{
	return !(number & (number - 1));
}

static void measure(struct rounds *rounds)
{
	struct pp_usage_trend *trend = &rounds->trend;

	rounds->last = pp_usage_now();
	rounds->measured_after = rounds->done;
	if (rounds->done <= 1)
		rounds->first = rounds->last;
	if (is_power_of_two(rounds->done) && rounds->done > trend->round)
		*trend = (struct pp_usage_trend){ rounds->done, rounds->last, trend->now,
						  trend->at_half };
}

static void put_usage(json_object *soak, const char *key, const struct pp_usage *usage,
		      uint64_t round)
{
	static const char *const keys[PP_RESOURCE_COUNT] = { "fds", "mappings", "vram", "memory" };
	json_object *item = pp_put_object(soak, key);

	pp_put_number(item, "round", pp_known(round));
	for (int i = 0; i < PP_RESOURCE_COUNT; i++)
		pp_put_number(item, keys[i], pp_known(usage->of[i]));
}

static json_object *describe(const struct rounds *rounds)
{
	json_object *soak = pp_new_object();

	pp_put_number(soak, "rounds", pp_known(rounds->done));
	put_usage(soak, "first", &rounds->first, 1);
	put_usage(soak, "last", &rounds->last, rounds->measured_after);
	return soak;
}

static void judge_creep(const struct rounds *rounds)
{
	struct pp_result result = pp_result_of_run("soak/creep");

	if (rounds->trend.round < PP_CREEP_ROUNDS)
		return;
	pp_judge_creep(&rounds->trend, &result.finding);
	rounds->sink->record(rounds->sink->context, &result);
}

bool run_rounds(struct pp_check *check, const struct check_request *request,
		const struct pp_sink *sink, soak_fn *tell)
{
	const struct pp_gpu_info *gpu = check->routes->gpu;
	/* Once, since the runtime keeps what a round frees. */
	uint64_t budget = request->sweeps ?
				  pp_sweep_budget(gpu, request->loads ? pp_load_vram(gpu) : 0) :
				  0;
	uint64_t most = is_soak(request) ? request->repeat ?: UINT64_MAX : 1;
	struct pp_load *load = pp_load_create(check, request->loads);
	struct rounds rounds = { sink };
	struct pp_sink own = { record, &rounds, begin };
	struct pp_matrix matrix = pp_check_matrix_of(check, &own);
	bool whole, more;

	if (!load)
		exit(EXIT_FAILURE);
	do {
		pp_load_start(load);
		whole = request->sweeps ? pp_sweep_run(&matrix, pp_source_named("device/export"),
						       budget, pp_sweep_piece(budget)) :
					  pp_check_run(check, &own);
		rounds.done += whole;
		more = whole && rounds.tried && rounds.done < most;
		if (!more || is_power_of_two(rounds.done)) {
			pp_load_pause(load);
			measure(&rounds);
		}
		/* After a loss, a load only repeats it. And it is no reason for a run to pass. */
		if (rounds.tried && !rounds.lost)
			pp_load_report(load, sink);
		if (is_soak(request))
			tell(sink->context, describe(&rounds));
		check->plan.seed = (check->plan.seed + 1) & INT64_MAX;
	} while (more);
	if (!rounds.lost)
		judge_creep(&rounds);
	pp_load_destroy(load);
	return whole;
}
