// SPDX-License-Identifier: MIT
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "exchange.h"
#include "load.h"
#include "peer/candidates.h"
#include "peer/choose.h"
#include "peer/route.h"

#define MAX_LOAD_PEERS 4
#define MAX_WORKERS (2 + MAX_LOAD_PEERS)
#define COPIES 8
#define CHURNED 4
#define PEER_SIZE (3 * MIB)

const char *const pp_load_names[] = { "gpu", "vram", "peers", NULL };

struct worker {
	struct pp_load *load;
	void (*step)(struct worker *worker, uint64_t key, struct pp_finding *finding);
	const char *deed; /* what a pass means */
	struct pp_workspace workspace;
	struct pp_route route; /* with no peer, unless it is one of those */
	uint64_t steps;
	pthread_t thread;
	bool running;
	bool has_news; /* under the load's lock, as is the result */
	struct pp_result result;
};

struct pp_load {
	const struct pp_gpu_info *gpu;
	uint64_t seed;
	atomic_bool pausing;
	pthread_mutex_t lock;
	struct worker workers[MAX_WORKERS];
	size_t count;
};

/* More than a pool takes, so that the cases find the pools as they would without a load. */
static uint64_t unit_of(const struct pp_gpu_info *gpu)
{
	return pp_min(pp_max(pp_round_up(gpu->vram_size / 256, 2 * MIB), 2 * MIB), 128 * MIB);
}

uint64_t pp_load_vram(const struct pp_gpu_info *gpu)
{
	return 24 * unit_of(gpu) + 2 * PEER_SIZE * MAX_LOAD_PEERS;
}

static bool make_buffer(struct worker *worker, struct pp_rig *rig, const char *source,
			uint64_t size, uint64_t key, struct pp_finding *finding)
{
	return pp_rig_init_bare(rig, &worker->workspace, pp_source_named(source), size, key,
				finding);
}

static void copy_step(struct worker *worker, uint64_t key, struct pp_finding *finding)
{
	uint64_t size = unit_of(worker->load->gpu);
	struct pp_rig from, to = { .location.fd = -1 };
	int err = 0;

	if (make_buffer(worker, &from, "device/export", size, key, finding) &&
	    make_buffer(worker, &to, "device/export", size, key + 1, finding)) {
		for (int i = 0; !err && i < COPIES; i++)
			err = peerprobe_copy(worker->workspace.gpu, to.target.pointer,
					     from.target.pointer, size);
		to.target.pattern = from.target.pattern;
		if (err)
			pp_found_fault(finding, PP_SOURCE_FAILED, "%s", peerprobe_error());
		else
			pp_rig_verify_own(&to, finding);
	}
	pp_rig_fini(&from);
	pp_rig_fini(&to);
}

/* The runtime would keep plain allocations for reuse, and the kernel would see no churn. */
static void churn_step(struct worker *worker, uint64_t key, struct pp_finding *finding)
{
	struct pp_rig rigs[CHURNED];
	size_t count = 0;

	for (; count < CHURNED && finding->verdict == PP_PASS; count++)
		make_buffer(worker, &rigs[count], "virtual/offset",
			    unit_of(worker->load->gpu) / 2 * (1 + (key >> 2 * count) % 4),
			    key + count, finding);
	for (size_t i = 0; i < count; i++) {
		struct pp_rig *rig = &rigs[(key / 256 + i) % count];

		if (finding->verdict == PP_PASS)
			pp_rig_verify_own(rig, finding);
		pp_rig_fini(rig);
	}
}

static bool keep_worst(void *context, const struct pp_result *result)
{
	struct pp_finding *finding = context;

	if (finding->verdict == PP_PASS && result->finding.verdict != PP_PASS)
		*finding = result->finding;
	return true;
}

static void peer_step(struct worker *worker, uint64_t key, struct pp_finding *finding)
{
	struct pp_plan plan = { .sizes = { { PEER_SIZE }, 1 },
				.offsets = { { 0 }, 1 },
				.attach_modes = { { PEERPROBE_ATTACH_DYNAMIC }, 1 },
				.seed = key,
				.one_way = true,
				.default_attach_modes = true };
	struct pp_matrix matrix = { &plan, &worker->route, &worker->workspace, "",
				    .sink = { keep_worst, finding } };

	pp_matrix_run(&matrix, pp_source_named("device/export"));
}

static void post(struct worker *worker, const struct pp_finding *finding, uint64_t start_ns)
{
	struct pp_result *result = &worker->result;

	pthread_mutex_lock(&worker->load->lock);
	if (!worker->has_news)
		result->start_ns = start_ns;
	if (!worker->has_news || result->finding.verdict == PP_PASS)
		result->finding = *finding;
	pp_end_case(result);
	worker->has_news = true;
	pthread_mutex_unlock(&worker->load->lock);
}

/* A step that does not pass is not repeated before the next pause, since it might only spin. */
static void *work(void *argument)
{
	struct worker *worker = argument;
	struct pp_finding finding;

	do {
		uint64_t start_ns = pp_now_ns();

		finding = (struct pp_finding){};
		snprintf(finding.reason, sizeof(finding.reason), "%s beside the cases, %s",
			 worker->deed, "and every byte is right");
		worker->step(worker,
			     pp_data_key(worker->load->seed + worker->steps++, worker->result.name),
			     &finding);
		post(worker, &finding, start_ns);
	} while (finding.verdict == PP_PASS && !worker->load->pausing);
	return NULL;
}

static struct worker *add_worker(struct pp_load *load, enum pp_load_kind kind)
{
	static const struct {
		void (*step)(struct worker *worker, uint64_t key, struct pp_finding *finding);
		const char *deed;
	} kinds[] = {
		[PP_LOAD_GPU] = { copy_step, "the GPU copied" },
		[PP_LOAD_VRAM] = { churn_step, "VRAM was allocated and freed" },
		[PP_LOAD_PEERS] = { peer_step, "the peer read and wrote" },
	};
	struct worker *worker = &load->workers[load->count++];

	*worker = (struct worker){ load, kinds[kind].step, kinds[kind].deed,
				   .result = pp_result_of_run("load/") };
	pp_append(worker->result.name, sizeof(worker->result.name), "%s", pp_load_names[kind]);
	if (!*load->gpu->name.text)
		pp_found_skip(&worker->result.finding, PP_KIND_NONE, "leave out --load",
			      "a load needs a GPU that Level Zero has opened");
	else if (pp_workspace_open(&worker->workspace, load->gpu->name.text, PEER_SIZE))
		pp_found_skip(&worker->result.finding, PP_RESOURCE_EXHAUSTED, "leave out --load",
			      "the GPU cannot be opened for a load: %s", peerprobe_error());
	return worker;
}

static bool could_be_other_peer(const struct pp_check *check, const struct pp_candidate *candidate)
{
	return candidate->type != PP_PEER_FUNCTION && !candidate->unlikely &&
	       strcmp(candidate->name, check->peers[0]->id.name) != 0 &&
	       strcmp(candidate->address.text, check->routes->gpu->address.text) != 0;
}

static void add_peers(struct pp_load *load, const struct pp_check *check)
{
	struct pp_candidates list = {};
	size_t first = load->count;

	if (*load->gpu->name.text && !pp_candidates_list("", &list))
		pp_candidates_add_gpus(&list);
	for (size_t i = 0; i < list.count && load->count < first + MAX_LOAD_PEERS; i++) {
		struct peerprobe_peer *peer;
		struct worker *worker;

		if (!could_be_other_peer(check, &list.items[i]) ||
		    pp_peer_open_candidate(&list.items[i], PP_ENGINE_NONE, &peer))
			continue;
		worker = add_worker(load, PP_LOAD_PEERS);
		worker->route = pp_route_between(load->gpu, peer);
		worker->result.peer = peer->id.name;
		pp_append(worker->result.name, sizeof(worker->result.name), "@%s", peer->id.name);
	}
	free(list.items);
	if (load->count == first)
		pp_found_skip(&add_worker(load, PP_LOAD_PEERS)->result.finding, PP_KIND_NONE,
			      "leave out --full, which takes every channel, or 'peers'",
			      "no other DMA channel, NIC or GPU is free to make a load");
}

struct pp_load *pp_load_create(const struct pp_check *check, unsigned int kinds)
{
	struct pp_load *load = calloc(1, sizeof(*load));

	if (!load)
		return NULL;
	load->gpu = check->routes->gpu;
	load->seed = check->plan.seed;
	pthread_mutex_init(&load->lock, NULL);
	if (kinds & 1U << PP_LOAD_GPU)
		add_worker(load, PP_LOAD_GPU);
	if (kinds & 1U << PP_LOAD_VRAM)
		add_worker(load, PP_LOAD_VRAM);
	if (kinds & 1U << PP_LOAD_PEERS)
		add_peers(load, check);
	for (struct worker *worker = load->workers; worker < load->workers + load->count;
	     worker++) {
		worker->has_news = worker->result.finding.verdict == PP_SKIP;
		worker->step = worker->has_news ? NULL : worker->step;
	}
	return load;
}

const struct peerprobe_peer *pp_load_peer(const struct pp_load *load, size_t index)
{
	for (size_t i = 0; i < load->count; i++)
		if (load->workers[i].route.peer && !index--)
			return load->workers[i].route.peer;
	return NULL;
}

void pp_load_start(struct pp_load *load)
{
	load->pausing = false;
	for (struct worker *worker = load->workers; worker < load->workers + load->count;
	     worker++) {
		struct pp_finding finding;

		if (!worker->step || worker->running)
			continue;
		worker->running = !pthread_create(&worker->thread, NULL, work, worker);
		if (worker->running)
			continue;
		pp_found_skip(&finding, PP_RESOURCE_EXHAUSTED, "raise 'ulimit -u' and 'ulimit -v'",
			      "no thread can be started for this load");
		post(worker, &finding, pp_now_ns());
	}
}

void pp_load_pause(struct pp_load *load)
{
	load->pausing = true;
	for (struct worker *worker = load->workers; worker < load->workers + load->count;
	     worker++) {
		if (worker->running)
			pthread_join(worker->thread, NULL);
		worker->running = false;
	}
}

void pp_load_report(struct pp_load *load, const struct pp_sink *sink)
{
	pthread_mutex_lock(&load->lock);
	for (struct worker *worker = load->workers; worker < load->workers + load->count;
	     worker++) {
		if (worker->has_news)
			sink->record(sink->context, &worker->result);
		worker->has_news = false;
	}
	pthread_mutex_unlock(&load->lock);
}

void pp_load_destroy(struct pp_load *load)
{
	pp_load_pause(load);
	for (struct worker *worker = load->workers; worker < load->workers + load->count;
	     worker++) {
		peerprobe_peer_close(worker->route.peer);
		pp_workspace_close(&worker->workspace);
	}
	free(load);
}
