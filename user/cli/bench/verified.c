// SPDX-License-Identifier: MIT
/* What checking every byte costs: the read of 'peerprobe check', against others on its channel. */
#include "bench.h"
#include "dmatest.h"

#define RAW_ROUNDS 15
#define DMATEST_ROUNDS 5
/* The most that the module gives an engine at once. */
#define DMATEST_TRANSFER (2 * MIB)
#define DMATEST_BYTES (64 * MIB)

static int read_verified(const struct pp_stand *stand, struct pp_stream stream, double *rate)
{
	struct pp_mismatch data = { stand->rig.target.pattern };
	struct pp_mismatch guard = { pp_pattern_inverse(data.expected) };
	uint64_t start = pp_now_ns();
	int err = pp_stream_read(&stream, &data, &guard);

	*rate = pp_rate_since(start, stream.end);
	if (!err && (data.bad_bytes || guard.bad_bytes))
		return pp_fail(-EBADMSG, "the peer read wrong bytes; run 'peerprobe check'");
	return err;
}

/* They all go through one window, since nobody looks at them. */
int pp_bench_raw(const struct pp_stream *stream, bool write, size_t depth, double *best)
{
	struct peerprobe_range ranges[PEERPROBE_MAX_RANGES];
	struct peerprobe_import *import = stream->import;
	uint64_t start = pp_now_ns();
	double rate;
	int err = 0;

	for (uint64_t at = 0; !err && at < stream->end;) {
		size_t count = 0;

		for (; count < depth && at < stream->end; count++, at += PP_CHUNK)
			ranges[count] = pp_import_widen(import,
							pp_import_range(import, stream->base + at,
									pp_min(stream->end - at,
									       PP_CHUNK)));
		err = pp_import_transfer(import, write, ranges, count);
	}
	rate = pp_rate_since(start, stream->end);
	if (rate > *best)
		*best = rate;
	return err;
}

/* Some engines are fastest with a ring that is never empty, and some with a short queue. */
static int against_raw(struct pp_bench *bench, struct pp_stand *stand)
{
	double verified, raw = 0;
	int err = pp_bench_raw(&stand->stream, false, PEERPROBE_MAX_RANGES, &raw);

	err = err ?: read_verified(stand, stand->stream, &verified);
	err = err ?: pp_bench_raw(&stand->stream, false, 1, &raw);
	if (!err)
		pp_ratio_add(&bench->ratios[PP_VERIFIED_VS_RAW], verified, raw);
	return err ?: pp_bench_go_on(bench, "verified transfer");
}

static int against_dmatest(struct pp_bench *bench, struct pp_stand *stand)
{
	struct pp_stream stream = stand->stream;
	struct pp_dmatest dmatest;
	double verified;
	int err;

	stream.chunk = pp_min(stream.end, DMATEST_TRANSFER);
	stream.end = pp_min(stream.end, DMATEST_BYTES) / stream.chunk * stream.chunk;
	dmatest = (struct pp_dmatest){ stream.chunk, stream.end / stream.chunk };
	err = read_verified(stand, stream, &verified);
	err = err ?: pp_stand_run_dmatest(stand, &dmatest);
	if (!err)
		pp_ratio_add(&bench->ratios[PP_VERIFIED_VS_DMATEST], verified,
			     dmatest.bytes_per_second);
	return err ?: pp_bench_go_on(bench, "dmatest");
}

int pp_bench_verified(struct pp_bench *bench, struct pp_stand *stand)
{
	enum pp_engine engine = stand->import.peer->mover->engine;
	int err = 0;

	if (!pp_engine_is_device(engine)) {
		pp_bench_note(bench, "%s has no DMA channel, so only the CPU path was measured",
			      stand->import.peer->id.name);
		return 0;
	}
	for (int round = 0; !err && round < RAW_ROUNDS; round++)
		err = against_raw(bench, stand);
	if (engine != PP_ENGINE_DMA)
		return err;
	if (!err && !pp_dmatest_is_ready()) {
		pp_bench_note(bench, "verified_vs_dmatest needs the kernel's dmatest module, %s",
			      "loaded and idle");
		return 0;
	}
	for (int round = 0; !err && round < DMATEST_ROUNDS; round++)
		err = against_dmatest(bench, stand);
	return err;
}
