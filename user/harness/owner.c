// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "owner.h"
#include "ring.h"

struct job {
	struct pp_ring ring; /* first, so that its operations find the rest */
	struct pp_buffer *buffer;
	uint64_t start;
	uint64_t end;
	struct pp_mismatch *mismatch; /* NULL for a write */
	pthread_mutex_t lock; /* protects it */
};

static struct peerprobe_piece piece_of(const struct job *job, uint64_t chunk)
{
	uint64_t position = job->start + chunk * PP_SCRATCH_SIZE;
	uint8_t *lane = job->buffer->workspace->scratch + chunk % job->ring.lanes * PP_SCRATCH_SIZE;

	return (struct peerprobe_piece){ position, lane,
					 pp_min(job->end - position, PP_SCRATCH_SIZE) };
}

static void prepare(struct pp_ring *ring, uint64_t chunk)
{
	const struct job *job = (struct job *)ring;
	struct peerprobe_piece piece = piece_of(job, chunk);

	pp_pattern_fill(job->buffer->pattern, piece.offset, piece.data, piece.length);
}

static int move(struct pp_ring *ring, uint64_t first, size_t count)
{
	const struct job *job = (struct job *)ring;
	const struct pp_source_ops *ops = job->buffer->source->ops;
	struct peerprobe_piece pieces[PP_MAX_LANES];
	int err = 0;

	for (size_t i = 0; i < count; i++)
		pieces[i] = piece_of(job, first + i);
	if (ops->copy_all)
		return ops->copy_all(job->buffer, !job->mismatch, pieces, count);
	for (size_t i = 0; !err && i < count; i++)
		err = (job->mismatch ? ops->load : ops->store)(job->buffer, pieces[i]);
	return err;
}

static void check(struct pp_ring *ring, uint64_t chunk)
{
	struct job *job = (struct job *)ring;
	struct pp_mismatch found = { job->mismatch->expected };
	struct peerprobe_piece piece = piece_of(job, chunk);

	pp_mismatch_scan(&found, piece.offset, piece.data, piece.length);
	pthread_mutex_lock(&job->lock);
	pp_mismatch_merge(job->mismatch, &found);
	pthread_mutex_unlock(&job->lock);
}

static int run(struct pp_buffer *buffer, uint64_t start, uint64_t end, struct pp_mismatch *mismatch)
{
	struct job job = {
		.ring = { (end - start + PP_SCRATCH_SIZE - 1) / PP_SCRATCH_SIZE,
			  buffer->workspace->lanes, mismatch ? NULL : prepare, move,
			  mismatch ? check : NULL },
		.buffer = buffer,
		.start = start,
		.end = end,
		.mismatch = mismatch,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};

	return pp_ring_run(&job.ring);
}

int pp_owner_write(struct pp_buffer *buffer, struct pp_pattern pattern)
{
	buffer->earlier = buffer->pattern;
	buffer->pattern = pattern;
	/* A GPU compresses what its fill command writes, and not what it merely copies. */
	if (pattern.constant)
		return buffer->source->ops->fill(buffer, pattern.constant);
	return run(buffer, 0, buffer->size, NULL);
}

int pp_owner_write_part(struct pp_buffer *buffer, uint64_t start, uint64_t end)
{
	return run(buffer, start, end, NULL);
}

int pp_owner_read(struct pp_buffer *buffer, uint64_t start, uint64_t end,
		  struct pp_mismatch *mismatch)
{
	return run(buffer, start, end, mismatch);
}
