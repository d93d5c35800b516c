// SPDX-License-Identifier: MIT
/* What only the kernel knows for certain. The module is used if it is there, and never loaded. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "peer/choose.h"
#include "peer/module.h"
#include "peer/session.h"
#include "read.h"

static int ask_distances(const struct pp_machine *facts, struct pp_peer_facts *peer)
{
	struct pp_candidate function = peer->id;
	struct peerprobe_peer *session;

	/* A channel has its function's routes, and so is left to whoever wants it. */
	function.type = PP_PEER_FUNCTION;
	function.quarantined = false;
	if (pp_peer_open_candidate(&function, PP_ENGINE_CPU, &session)) {
		snprintf(peer->refusal, sizeof(peer->refusal), "%s", peerprobe_error());
		return 0;
	}
	peer->distances = calloc(facts->gpu_count + 1, sizeof(*peer->distances));
	for (size_t i = 0; peer->distances && i < facts->gpu_count; i++)
		peer->distances[i] = pp_peer_distance(session, facts->gpus[i].info.address.text);
	peerprobe_peer_close(session);
	return peer->distances ? 0 : pp_no_memory();
}

int pp_ask_module(struct pp_machine *facts)
{
	struct pp_module_facts *module = &facts->module;
	struct pp_kernel_facts *kernel = &facts->kernel;
	unsigned int features;
	int session = pp_module_open(&features), err = 0;

	if (session < 0) {
		module->open_error = session;
		snprintf(module->open_message, sizeof(module->open_message), "%s",
			 peerprobe_error());
		return 0;
	}
	close(session);
	module->loaded = true;
	kernel->p2pdma = features & PEERPROBE_KERNEL_P2PDMA ? PP_YES : PP_NO;
	kernel->move_notify = features & PEERPROBE_KERNEL_MOVE_NOTIFY ? PP_YES : PP_NO;
	snprintf(kernel->source, sizeof(kernel->source), "the peerprobe module");

	for (size_t i = 0; !err && i < facts->peer_count; i++)
		if (facts->peers[i].chosen_because)
			err = ask_distances(facts, &facts->peers[i]);
	return err;
}
