// SPDX-License-Identifier: MIT
#include <string.h>

#include "claim/prove.h"
#include "confirm.h"
#include "level_zero/loader.h"
#include "peer/choose.h"
#include "site.h"

/* A DMA channel is still the first choice. After it comes the program's own NIC. */
static int open_peer(const char *nic, const char *gpu, struct peerprobe_peer **peer)
{
	enum pp_engine engine = trace_log->engine % PP_ENGINE_COUNT;

	if (*trace_log->peer)
		return pp_peer_open(trace_log->peer, gpu, engine, peer);
	if (!engine && !pp_peer_open(NULL, gpu, PP_ENGINE_DMA, peer))
		return 0;
	if ((!engine || engine == PP_ENGINE_RDMA) && !pp_peer_open(nic, gpu, PP_ENGINE_RDMA, peer))
		return 0;
	return pp_peer_open(NULL, gpu, engine, peer);
}

const char *confirm_claim(const struct peerprobe_claim *claim, const char *nic,
			  struct pp_facts *facts, struct pp_finding *proved)
{
	struct peerprobe_peer *peer;
	bool is_its_nic;

	/* The peer is open for this call only, so that the program never meets an fd of ours. */
	if (open_peer(nic, pp_ze_pci_address(facts->device).text, &peer))
		return peerprobe_error();
	/* If that registration moves the buffer, the program's own is about to. */
	is_its_nic = peer->mover->engine == PP_ENGINE_RDMA && !strcmp(peer->id.name, nic);
	pp_claim_prove(peer, claim, is_its_nic ? PP_MAY_MOVE : 0, facts, proved);
	peerprobe_peer_close(peer);
	return proved->verdict == PP_SKIP ? proved->reason : NULL;
}
