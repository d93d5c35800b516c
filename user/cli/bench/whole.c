// SPDX-License-Identifier: MIT
/* A whole read and write of 'peerprobe check', against the same transfers with nothing verified. */
#include "bench.h"
#include "harness/exchange.h"

#define ROUNDS 7

static int exchange(struct pp_stand *stand, uint64_t seed, double *rate)
{
	struct pp_result read = { .length = stand->stream.end, .seed = pp_known(seed) },
			 write = read;
	uint64_t start = pp_now_ns();
	const struct pp_finding *finding;

	pp_exchange(&stand->rig, &stand->import, stand->check.routes, &read, &write, NULL);
	*rate = pp_rate_since(start, 2 * stand->stream.end);
	finding = read.finding.verdict == PP_PASS ? &write.finding : &read.finding;
	if (finding->verdict == PP_PASS)
		return 0;
	return pp_fail(finding->verdict == PP_FAIL ? -EBADMSG : -EOPNOTSUPP,
		       "%s; run 'peerprobe check'", finding->reason);
}

int pp_bench_whole(struct pp_bench *bench, struct pp_stand *stand)
{
	int err = 0;

	if (!pp_engine_is_device(stand->import.peer->mover->engine))
		return 0;
	for (int round = 0; !err && round < ROUNDS; round++) {
		double whole, reads = 0, writes = 0;

		err = exchange(stand, round, &whole);
		for (size_t depth = 1; !err && depth <= PEERPROBE_MAX_RANGES;
		     depth *= PEERPROBE_MAX_RANGES)
			err = pp_bench_raw(&stand->stream, false, depth, &reads) ?:
				      pp_bench_raw(&stand->stream, true, depth, &writes);
		if (!err)
			pp_ratio_add(&bench->ratios[PP_WHOLE_CHECK_VS_RAW], whole,
				     2 / (1 / reads + 1 / writes));
		err = err ?: pp_bench_go_on(bench, "whole check");
	}
	if (err == -EOPNOTSUPP)
		pp_bench_note(bench, "no whole check was measured: %s", peerprobe_error());
	return err == -EOPNOTSUPP ? 0 : err;
}
