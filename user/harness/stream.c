// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "ring.h"
#include "stream.h"

struct job {
	struct pp_ring ring; /* first, so that its operations find the rest */
	const struct pp_stream *stream;
	struct pp_pattern staged; /* what a lane holds when the engine starts */
	uint64_t chunk_size;
	pthread_mutex_t lock; /* protects what follows */
	struct pp_mismatch *data, *guard; /* NULL for a write */
};

struct chunk {
	uint64_t position;
	struct peerprobe_range range;
	uint8_t *window;
	size_t before; /* guard bytes; the pattern has none before its start */
};

static struct chunk chunk_of(const struct job *job, uint64_t index)
{
	const struct pp_stream *stream = job->stream;
	uint64_t position = stream->start + index * job->chunk_size;
	struct peerprobe_range range =
		pp_import_range(stream->import, stream->base + position,
				pp_min(stream->end - position, job->chunk_size));

	range.staging_offset += index % job->ring.lanes * PP_LANE_SIZE;
	return (struct chunk){ position, range,
			       stream->import->peer->staging + range.staging_offset,
			       pp_min(position, PP_STAGING_GUARD) };
}

static void prepare(struct pp_ring *ring, uint64_t index)
{
	const struct job *job = (struct job *)ring;
	struct chunk chunk = chunk_of(job, index);

	pp_pattern_fill(job->staged, chunk.position - chunk.before, chunk.window - chunk.before,
			chunk.before + chunk.range.length + PP_STAGING_GUARD);
}

static int move(struct pp_ring *ring, uint64_t first, size_t count)
{
	const struct job *job = (struct job *)ring;
	struct peerprobe_import *import = job->stream->import;
	struct peerprobe_range ranges[PP_MAX_LANES];

	for (size_t i = 0; i < count; i++) {
		struct peerprobe_range range = chunk_of(job, first + i).range;

		ranges[i] = job->data ? pp_import_widen(import, range) : range;
	}
	return pp_import_transfer(import, !job->data, ranges, count);
}

static void check(struct pp_ring *ring, uint64_t index)
{
	struct job *job = (struct job *)ring;
	struct pp_mismatch data = { job->data->expected }, guard = { job->guard->expected };
	struct chunk chunk = chunk_of(job, index);
	size_t length = chunk.range.length;

	pp_mismatch_scan(&data, chunk.position, chunk.window, length);
	/* Otherwise the read itself brings the bytes around the range. */
	if (job->stream->import->peer->limits.alignment == 1) {
		pp_mismatch_scan(&guard, chunk.position - chunk.before, chunk.window - chunk.before,
				 chunk.before);
		pp_mismatch_scan(&guard, chunk.position + length, chunk.window + length,
				 PP_STAGING_GUARD);
	}
	pthread_mutex_lock(&job->lock);
	pp_mismatch_merge(job->data, &data);
	pp_mismatch_merge(job->guard, &guard);
	pthread_mutex_unlock(&job->lock);
}

static int run(const struct pp_stream *stream, struct pp_pattern staged, struct pp_mismatch *data,
	       struct pp_mismatch *guard)
{
	uint64_t chunk_size = stream->chunk ?: PP_CHUNK;
	struct job job = {
		.ring = { (stream->end - stream->start + chunk_size - 1) / chunk_size,
			  stream->import->peer->lanes, prepare, move, data ? check : NULL },
		.stream = stream,
		.staged = staged,
		.chunk_size = chunk_size,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.data = data,
		.guard = guard,
	};

	return pp_ring_run(&job.ring);
}

int pp_stream_read(const struct pp_stream *stream, struct pp_mismatch *data,
		   struct pp_mismatch *guard)
{
	return run(stream, pp_pattern_inverse(data->expected), data, guard);
}

int pp_stream_write(const struct pp_stream *stream, struct pp_pattern pattern)
{
	return run(stream, pattern, NULL, NULL) ?:
		       pp_import_flush(stream->import, stream->base + stream->end - 1);
}

unsigned int pp_stream_lanes(uint64_t size, size_t peers)
{
	return pp_ring_lanes(size / PP_CHUNK + 1, peers);
}
