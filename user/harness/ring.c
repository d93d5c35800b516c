// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "ring.h"

/* With fewer, a request is over before the device is up to speed. */
#define MIN_LANES 8

/* Task n checks what lane n % lanes holds, and prepares chunk n in it. */
struct job {
	struct pp_ring *ring;
	pthread_mutex_t lock; /* protects what follows */
	pthread_cond_t task_available, task_done;
	uint64_t moved; /* chunks that the device has finished */
	uint64_t next_task;
	bool ready[PP_MAX_LANES];
	bool failed;
};

/* Drops the lock meanwhile. */
static void run_task(struct job *job)
{
	struct pp_ring *ring = job->ring;
	uint64_t task = job->next_task++;

	pthread_mutex_unlock(&job->lock);
	if (task >= ring->lanes && ring->check)
		ring->check(ring, task - ring->lanes);
	if (task < ring->chunks && ring->prepare)
		ring->prepare(ring, task);
	pthread_mutex_lock(&job->lock);
	job->ready[task % ring->lanes] = task < ring->chunks;
	pthread_cond_signal(&job->task_done);
}

static void *work(void *argument)
{
	struct job *job = argument;
	const struct pp_ring *ring = job->ring;

	pthread_mutex_lock(&job->lock);
	while (!job->failed && job->next_task < ring->chunks + ring->lanes) {
		if (job->next_task < job->moved + ring->lanes)
			run_task(job);
		else
			pthread_cond_wait(&job->task_available, &job->lock);
	}
	pthread_mutex_unlock(&job->lock);
	return NULL;
}

/* Have the device move what is ready, but leave half of the lanes to the CPU. Drops the lock. */
static int feed(struct job *job)
{
	struct pp_ring *ring = job->ring;
	uint64_t first = job->moved;
	/* Less towards the end, since the device is idle while the last request is checked. */
	size_t most = (pp_min(ring->lanes, ring->chunks - first) + 1) / 2, count = 0;
	int err;

	while (count < most && job->ready[(first + count) % ring->lanes])
		job->ready[(first + count++) % ring->lanes] = false;
	pthread_mutex_unlock(&job->lock);
	err = ring->move(ring, first, count);
	pthread_mutex_lock(&job->lock);
	job->moved += count;
	job->failed = err;
	pthread_cond_broadcast(&job->task_available);
	return err;
}

static unsigned int count_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? PP_MAX_LANES : CPU_COUNT(&cpus);
}

/*
 * Returns how many started. One CPU is left to the device's interrupts and its feeder.
 * The program's signals are not the workers' to take.
 */
static unsigned int start_workers(struct job *job, pthread_t *workers)
{
	unsigned int wanted = pp_min(pp_max(count_cpus() - 1, 1), job->ring->lanes / 2);
	unsigned int started = 0;
	sigset_t all, saved;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &saved);
	while (started < wanted && !pthread_create(&workers[started], NULL, work, job))
		started++;
	pthread_sigmask(SIG_SETMASK, &saved, NULL);
	return started;
}

int pp_ring_run(struct pp_ring *ring)
{
	struct job job = {
		.ring = ring,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.task_available = PTHREAD_COND_INITIALIZER,
		.task_done = PTHREAD_COND_INITIALIZER,
	};
	pthread_t workers[PP_MAX_LANES];
	unsigned int count;
	int err = 0;

	ring->lanes = pp_max(pp_min(ring->lanes, ring->chunks), 1);
	count = ring->lanes > 1 ? start_workers(&job, workers) : 0;

	pthread_mutex_lock(&job.lock);
	while (!err && job.moved < ring->chunks) {
		if (job.ready[job.moved % ring->lanes])
			err = feed(&job);
		else if (count)
			pthread_cond_wait(&job.task_done, &job.lock);
		else
			run_task(&job);
	}
	pthread_mutex_unlock(&job.lock);
	if (ring->chunks)
		work(&job);
	while (count)
		pthread_join(workers[--count], NULL);
	return err;
}

unsigned int pp_ring_lanes(uint64_t chunks, size_t rings)
{
	uint64_t useful = pp_min(chunks, pp_max(2 * count_cpus(), MIN_LANES));

	return pp_max(pp_min(useful, PP_MAX_LANES / rings), 1);
}
