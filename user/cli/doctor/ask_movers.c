// SPDX-License-Identifier: MIT
/* Only opening a NIC or a card shows whether it moves data for this user. Nothing of that lasts. */
#include <stdio.h>
#include <stdlib.h>

#include "peer/choose.h"
#include "peer/trial.h"
#include "read.h"

static void keep_cause(struct pp_peer_facts *peer)
{
	struct peerprobe_gpu *gpu;

	/* The GPU mover's message sends its reader to the doctor, so get the one beneath it. */
	if (peer->id.type == PP_PEER_GPU && !peerprobe_gpu_open(peer->id.name, &gpu))
		peerprobe_gpu_close(gpu);
	snprintf(peer->unusable, sizeof(peer->unusable), "%s", peerprobe_error());
}

static int ask_mover(const struct pp_machine *facts, struct pp_peer_facts *peer)
{
	struct peerprobe_peer *opened;

	if (pp_peer_open_candidate(&peer->id, pp_engine_of(peer), &opened)) {
		keep_cause(peer);
		return 0;
	}
	peer->moves = true;
	peer->own_attach = opened->limits.own_attach;
	peer->trials = calloc(facts->gpu_count + 1, sizeof(*peer->trials));
	for (size_t i = 0; peer->trials && i < facts->gpu_count; i++)
		if (pp_has_route(facts, peer, &facts->gpus[i]))
			peer->trials[i] = pp_try_route(opened, facts->gpus[i].info.address.text);
	peerprobe_peer_close(opened);
	return peer->trials ? 0 : pp_no_memory();
}

int pp_ask_movers(struct pp_machine *facts)
{
	int err = 0;

	for (size_t i = 0; !err && i < facts->peer_count; i++)
		if (facts->peers[i].chosen_because && pp_needs_no_module(&facts->peers[i]))
			err = ask_mover(facts, &facts->peers[i]);
	return err;
}
