// SPDX-License-Identifier: MIT
#include "harness/sweep.h"
#include "harness/usage.h"
#include "rounds.h"

struct rounds {
	const struct pp_sink *sink;
	uint64_t done;
	bool tried; /* some case was no skip */
	bool lost; /* some case ended the run */
	size_t exhausted; /* cases of this round that lacked a resource */
	struct pp_usage first, last;
	struct pp_usage_trend trend;
	uint64_t measured_after;
};

static bool record(void *context, const struct pp_result *result)
{
	struct rounds *rounds = context;

	rounds->tried |= result->finding.verdict != PP_SKIP;
	rounds->exhausted += result->finding.kind == PP_RESOURCE_EXHAUSTED;
	rounds->lost |= result->ends_run;
	return rounds->sink->record(rounds->sink->context, result);
}

static bool begin(void *context, const struct pp_result *result)
{
	const struct pp_sink *sink = ((struct rounds *)context)->sink;

	return sink->begin(sink->context, result);
}

static void measure(struct rounds *rounds, bool is_sample)
{
	rounds->last = pp_usage_now();
	rounds->measured_after = rounds->done;
	if (rounds->done <= 1)
		rounds->first = rounds->last;
	if (is_sample)
		pp_trend_add(&rounds->trend, rounds->done, rounds->last);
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

static void judge_creep(const struct rounds *rounds, bool may_pass)
{
	struct pp_result result = pp_result_of_run("soak/creep");

	if (!pp_judge_creep(&rounds->trend, &result.finding) || may_pass)
		rounds->sink->record(rounds->sink->context, &result);
}

bool run_rounds(struct pp_check *check, const struct check_request *request, struct pp_load *load,
		const struct pp_sink *sink, soak_fn *tell)
{
	const struct pp_gpu_info *gpu = check->routes->gpu;
	/* Once, since the runtime keeps what a round frees. */
	uint64_t budget = request->sweeps ?
				  pp_sweep_budget(gpu, request->loads ? pp_load_vram(gpu) : 0) :
				  0;
	uint64_t most = is_soak(request) ? request->repeat ?: UINT64_MAX : 1;
	struct rounds rounds = { sink };
	struct pp_sink own = { record, &rounds, begin };
	struct pp_matrix matrix = pp_check_matrix_of(check, &own);
	size_t exhausted_before = SIZE_MAX;
	bool whole, more;

	do {
		whole = request->sweeps ? pp_sweep_run(&matrix, pp_source_named("device/export"),
						       budget, pp_sweep_piece(budget)) :
					  pp_check_run(check, &own);
		rounds.done += whole;
		more = whole && rounds.tried && rounds.done < most;
		if (!more || pp_trend_wants(rounds.done))
			measure(&rounds, whole && pp_trend_wants(rounds.done));
		/* Only now, since the fds that this closes would hide a leak. */
		if (!more)
			pp_load_stop(load);
		/* A leak that has used its resource up grows no more. */
		if (rounds.exhausted > exhausted_before)
			judge_creep(&rounds, false);
		exhausted_before = rounds.exhausted;
		rounds.exhausted = 0;
		/* After a loss, a load only repeats it. And it is no reason for a run to pass. */
		if (rounds.tried && !rounds.lost)
			pp_load_report(load, sink);
		if (is_soak(request))
			tell(sink->context, describe(&rounds));
		check->plan.seed = (check->plan.seed + 1) & INT64_MAX;
	} while (more);
	if (rounds.done >= PP_CREEP_ROUNDS && !rounds.lost)
		judge_creep(&rounds, true);
	return whole;
}
