/* SPDX-License-Identifier: MIT */
/* What --confirm adds to the judgement of a registration. */
#ifndef TRACER_CONFIRM_H
#define TRACER_CONFIRM_H

#include "judge/claim.h"

/* Have a peer read the range, which is for @nic. Returns NULL, or why that did not decide. */
const char *confirm_claim(const struct peerprobe_claim *claim, const char *nic,
			  struct pp_facts *facts, struct pp_finding *proved);

#endif
