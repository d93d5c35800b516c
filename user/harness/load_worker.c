// SPDX-License-Identifier: MIT
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "exchange.h"
#include "load_worker.h"
#include "matrix.h"
#include "peer/choose.h"
#include "peer/route.h"
#include "workspace.h"

#define COPIES 8
#define CHURNED 4
#define PEER_SIZE (3 * MIB)
/* What a process holds once it has opened the GPU. */
#define RUNTIME_VRAM (4 * MIB)
/* After a step that did not pass, so that it does not spin. */
#define REST_MS 1000

struct worker {
	struct pp_workspace workspace;
	struct pp_route route; /* with no peer, unless it is one of those */
};

static uint64_t unit_of(const struct pp_gpu_info *gpu)
{
	return pp_min(pp_max(pp_round_up(gpu->vram_size / 256, 2 * MIB), 2 * MIB), 128 * MIB);
}

uint64_t pp_load_vram(const struct pp_gpu_info *gpu)
{
	return 24 * unit_of(gpu) + PP_MAX_LOADS * (2 * PEER_SIZE + RUNTIME_VRAM);
}

static bool make_buffer(struct worker *worker, struct pp_rig *rig, const char *source,
			uint64_t size, uint64_t key, struct pp_finding *finding)
{
	return pp_rig_init_bare(rig, &worker->workspace, pp_source_named(source), size, key,
				finding);
}

static void copy_step(struct worker *worker, uint64_t key, struct pp_finding *finding)
{
	uint64_t size = unit_of(pp_gpu_info(worker->workspace.gpu));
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
			    unit_of(pp_gpu_info(worker->workspace.gpu)) / 2 *
				    (1 + (key >> 2 * count) % 4),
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

static const struct {
	void (*step)(struct worker *worker, uint64_t key, struct pp_finding *finding);
	const char *deed; /* what a pass means */
} kinds[] = {
	[PP_LOAD_GPU] = { copy_step, "the GPU copied" },
	[PP_LOAD_VRAM] = { churn_step, "VRAM was allocated and freed" },
	[PP_LOAD_PEERS] = { peer_step, "the peer read and wrote" },
};

/* A pass may be dropped while nobody reads, so that the work goes on. */
static void tell(int socket, const struct pp_finding *finding)
{
	send(socket, finding, sizeof(*finding),
	     MSG_NOSIGNAL | (finding->verdict == PP_PASS ? MSG_DONTWAIT : 0));
}

static int open_devices(struct worker *worker, const struct pp_load_order *order)
{
	struct peerprobe_peer *peer;
	int err = worker->workspace.gpu ?
			  0 :
			  pp_workspace_open(&worker->workspace, order->gpu.text, PEER_SIZE);

	if (err)
		pp_workspace_close(&worker->workspace);
	if (err || order->kind != PP_LOAD_PEERS)
		return err;
	err = pp_peer_open_candidate(&order->peer, PP_ENGINE_NONE, &peer);
	if (!err)
		worker->route = pp_route_between(pp_gpu_info(worker->workspace.gpu), peer);
	return err;
}

static void work(int socket, struct worker *worker, const struct pp_load_order *order)
{
	struct pollfd ended = { socket, POLLIN };
	struct pp_finding finding;
	uint64_t steps = 0;

	do {
		finding = (struct pp_finding){};
		snprintf(finding.reason, sizeof(finding.reason),
			 "%s beside the cases, and every byte is right", kinds[order->kind].deed);
		kinds[order->kind].step(worker, pp_data_key(order->key + steps++, ""), &finding);
		tell(socket, &finding);
	} while (!poll(&ended, 1, finding.verdict == PP_PASS ? 0 : REST_MS));
}

void pp_load_serve(int socket)
{
	struct worker worker = {};
	struct pp_load_order order;

	while (recv(socket, &order, sizeof(order), 0) == sizeof(order)) {
		struct pp_finding opened = {};

		if (open_devices(&worker, &order))
			pp_found_skip(&opened, PP_RESOURCE_EXHAUSTED, "leave out --load",
				      "this load cannot open its devices: %s", peerprobe_error());
		tell(socket, &opened);
		if (opened.verdict == PP_PASS)
			work(socket, &worker, &order);
	}
	peerprobe_peer_close(worker.route.peer);
	pp_workspace_close(&worker.workspace);
	exit(EXIT_SUCCESS);
}
