// SPDX-License-Identifier: MIT
/* Stands in for prove.c in a build without Level Zero. */
#include "level_zero/loader.h"
#include "prove.h"

int pp_claim_prove(struct peerprobe_peer *peer, const struct peerprobe_claim *claim,
		   unsigned int leave, struct pp_facts *facts, struct pp_finding *finding)
{
	return pp_ze_load();
}
