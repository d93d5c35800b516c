// SPDX-License-Identifier: MIT
/* Bandwidth and latency by size, with nothing checked. */
#include "bench.h"
#include "peer/module_movers.h"

#define SMALLEST 64
#define SIZE_FACTOR 4
#define MIN_ROUNDS 3
#define ENOUGH_NS (50 * UINT64_C(1000000))

/* Straight to the mover, so that asking the witness is not timed. */
static int request(struct peerprobe_import *import, bool write,
		   const struct peerprobe_range *ranges, size_t count)
{
	const struct pp_mover *mover = import->peer->mover;
	int err;

	if (mover->notices_moves || !import->was_read)
		return pp_import_transfer(import, write, ranges, count);
	err = mover->transfer(import, write, ranges, count);
	return err ? pp_fail(err, "%s failed a transfer: %s; run 'peerprobe check'",
			     import->peer->id.name, import->complaint) :
		     0;
}

/* The median time of a request, with the flush that a write needs. */
static int time_request(struct peerprobe_import *import, bool write,
			const struct peerprobe_range *ranges, size_t count, double *ns)
{
	uint64_t first = pp_now_ns(), now = first;
	struct pp_samples samples = {};
	int err = 0;

	while (!err && samples.count < PP_MAX_SAMPLES &&
	       (samples.count < MIN_ROUNDS || now - first < ENOUGH_NS)) {
		uint64_t start = now;

		err = request(import, write, ranges, count);
		if (!err && write)
			err = pp_import_flush(import, ranges[count - 1].offset);
		now = pp_now_ns();
		pp_samples_add(&samples, (double)(now - start));
	}
	*ns = pp_samples_spread(&samples).median;
	return err;
}

static int measure(const struct pp_stream *stream, struct pp_transfer_point *point)
{
	size_t count = pp_min(pp_min(stream->end, PP_CHUNK) / point->size, PEERPROBE_MAX_RANGES);
	struct peerprobe_range ranges[PEERPROBE_MAX_RANGES];
	double one, many;
	int err;

	ranges[0] = pp_import_range(stream->import, stream->base, point->size);
	for (size_t i = 1; i < count; i++)
		ranges[i] = (struct peerprobe_range){ ranges->offset + i * point->size,
						      ranges->staging_offset + i * point->size,
						      point->size };
	err = time_request(stream->import, point->write, ranges, 1, &one);
	err = err ?: time_request(stream->import, point->write, ranges, count, &many);
	if (err)
		return err;
	point->latency_ns = (uint64_t)one;
	point->bytes_per_second = (uint64_t)((double)(count * point->size) * 1e9 / many);
	return 0;
}

static int sweep(struct pp_bench *bench, const struct pp_stream *stream, bool write)
{
	const struct peerprobe_peer *peer = stream->import->peer;
	int err = 0;

	for (uint64_t size = SMALLEST; !err && size <= pp_min(stream->end, PP_CHUNK);
	     size *= SIZE_FACTOR) {
		struct pp_transfer_point *point = &bench->transfers[bench->transfer_count];

		if (size % peer->limits.alignment)
			continue;
		*point = (struct pp_transfer_point){ peer->mover->engine, write, size };
		err = pp_bench_go_on(bench, "transfer") ?: measure(stream, point);
		bench->transfer_count += !err;
	}
	return err;
}

int pp_bench_transfers(struct pp_bench *bench, struct pp_stand *stand)
{
	struct peerprobe_peer *peer = stand->import.peer;
	int err = 0;

	for (int write = 0; !err && write <= 1; write++) {
		err = sweep(bench, &stand->stream, write);
		if (err || peer->mover != &pp_dma_mover)
			continue;
		pp_module_switch_mover(peer, &pp_cpu_mover);
		err = sweep(bench, &stand->stream, write);
		pp_module_switch_mover(peer, &pp_dma_mover);
	}
	return err;
}

struct pp_optional pp_bench_crossover(const struct pp_bench *bench, bool write)
{
	const struct pp_transfer_point *end = bench->transfers + bench->transfer_count;
	struct pp_optional size = {};

	for (const struct pp_transfer_point *dma = bench->transfers; dma < end; dma++) {
		for (const struct pp_transfer_point *cpu = bench->transfers; cpu < end; cpu++) {
			if (dma->engine != PP_ENGINE_DMA || cpu->engine != PP_ENGINE_CPU ||
			    dma->size != cpu->size || dma->write != write || cpu->write != write)
				continue;
			if (dma->latency_ns >= cpu->latency_ns)
				size.known = false;
			else if (!size.known)
				size = pp_known(dma->size);
		}
	}
	return size;
}
