/* SPDX-License-Identifier: MIT */
#ifndef PP_PROVE_H
#define PP_PROVE_H

#include "judge/claim.h"

/* What a proof has leave to do to the memory. */
#define PP_MAY_TAG (1U << 0)
#define PP_MAY_MOVE (1U << 1)

/*
 * Have @peer look for the pointer's bytes, improve @facts by what it finds, and judge.
 * Returns -EIO if a tag could not be taken back; whatever else goes wrong is a skip.
 */
int pp_claim_prove(struct peerprobe_peer *peer, const struct peerprobe_claim *claim,
		   unsigned int leave, struct pp_facts *facts, struct pp_finding *finding);

#endif
