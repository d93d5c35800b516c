// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "stream.h"

#define MAX_LANES (80 * MIB / PP_CHUNK)
/* With fewer, a request is over before the engine is up to speed. */
#define MIN_LANES 8

/* Chunk n goes through lane n % lanes. Task n checks what that lane holds, and prepares chunk n. */
struct job {
	const struct pp_stream *stream;
	bool write;
	struct pp_pattern staged; /* what a lane holds when the engine starts */
	struct pp_mismatch *data, *guard;
	uint64_t chunk_size;
	uint64_t chunks;
	unsigned int lanes;

	pthread_mutex_t lock; /* protects what follows, and @data and @guard */
	pthread_cond_t task_available, task_done;
	uint64_t moved; /* chunks that the engine has finished */
	uint64_t next_task;
	bool ready[MAX_LANES];
	bool failed;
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

	range.staging_offset += index % job->lanes * PP_LANE_SIZE;
	return (struct chunk){ position, range,
			       stream->import->peer->staging + range.staging_offset,
			       pp_min(position, PP_STAGING_GUARD) };
}

static void prepare(const struct job *job, struct chunk chunk)
{
	pp_pattern_fill(job->staged, chunk.position - chunk.before, chunk.window - chunk.before,
			chunk.before + chunk.range.length + PP_STAGING_GUARD);
}

static void check(struct job *job, struct chunk chunk)
{
	struct pp_mismatch data = { job->data->expected }, guard = { job->guard->expected };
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

/* Drops the lock meanwhile. */
static void run_task(struct job *job)
{
	uint64_t task = job->next_task++;

	pthread_mutex_unlock(&job->lock);
	if (task >= job->lanes && !job->write)
		check(job, chunk_of(job, task - job->lanes));
	if (task < job->chunks)
		prepare(job, chunk_of(job, task));
	pthread_mutex_lock(&job->lock);
	job->ready[task % job->lanes] = task < job->chunks;
	pthread_cond_signal(&job->task_done);
}

static void *work(void *argument)
{
	struct job *job = argument;

	pthread_mutex_lock(&job->lock);
	while (!job->failed && job->next_task < job->chunks + job->lanes) {
		if (job->next_task < job->moved + job->lanes)
			run_task(job);
		else
			pthread_cond_wait(&job->task_available, &job->lock);
	}
	pthread_mutex_unlock(&job->lock);
	return NULL;
}

/* Have the engine move what is ready, but leave half of the lanes to the CPU. Drops the lock. */
static int feed(struct job *job)
{
	struct peerprobe_import *import = job->stream->import;
	struct peerprobe_range ranges[MAX_LANES];
	/* Less towards the end, since the engine is idle while the last request is checked. */
	size_t most = (pp_min(job->lanes, job->chunks - job->moved) + 1) / 2, count = 0;
	int err;

	while (count < most && job->ready[(job->moved + count) % job->lanes]) {
		struct peerprobe_range range = chunk_of(job, job->moved + count).range;

		job->ready[(job->moved + count) % job->lanes] = false;
		ranges[count++] = job->write ? range : pp_import_widen(import, range);
	}
	pthread_mutex_unlock(&job->lock);
	err = pp_import_transfer(import, job->write, ranges, count);
	pthread_mutex_lock(&job->lock);
	job->moved += count;
	job->failed = err;
	pthread_cond_broadcast(&job->task_available);
	return err;
}

static unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? MAX_LANES : CPU_COUNT(&cpus);
}

/*
 * Returns how many started. One CPU is left to the engine's interrupts and its feeder.
 * The program's signals are not the workers' to take.
 */
static unsigned int start_workers(struct job *job, pthread_t *workers)
{
	unsigned int wanted = pp_min(pp_max(count_cpus() - 1, 1), job->lanes / 2), started = 0;
	sigset_t all, saved;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	while (started < wanted && !pthread_create(&workers[started], NULL, work, job))
		started++;
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return started;
}

static int run(const struct pp_stream *stream, struct pp_pattern staged, struct pp_mismatch *data,
	       struct pp_mismatch *guard)
{
	struct job job = {
		.stream = stream,
		.write = !data,
		.staged = staged,
		.data = data,
		.guard = guard,
		.chunk_size = stream->chunk ?: PP_CHUNK,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.task_available = PTHREAD_COND_INITIALIZER,
		.task_done = PTHREAD_COND_INITIALIZER,
	};
	pthread_t workers[MAX_LANES];
	unsigned int count;
	int err = 0;

	job.chunks = (stream->end - stream->start + job.chunk_size - 1) / job.chunk_size;
	job.lanes = pp_max(pp_min(stream->import->peer->lanes, job.chunks), 1);
	count = job.lanes > 1 ? start_workers(&job, workers) : 0;

	pthread_mutex_lock(&job.lock);
	while (!err && job.moved < job.chunks) {
		if (job.ready[job.moved % job.lanes])
			err = feed(&job);
		else if (count)
			pthread_cond_wait(&job.task_done, &job.lock);
		else
			run_task(&job);
	}
	pthread_mutex_unlock(&job.lock);
	work(&job);
	while (count)
		pthread_join(workers[--count], NULL);
	return err;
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
	uint64_t useful = pp_min(size / PP_CHUNK + 1, pp_max(2 * count_cpus(), MIN_LANES));

	return pp_max(pp_min(useful, MAX_LANES / peers), 1);
}
