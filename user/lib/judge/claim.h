/* SPDX-License-Identifier: MIT */
/* Judging a claim. peerprobe_verify() and the tracer differ only in where they get the facts. */
#ifndef PP_CLAIM_H
#define PP_CLAIM_H

#include "base/evidence.h"
#include "finding.h"

/* What is known of the memory behind a claim, apart from the claim itself. */
struct pp_facts {
	enum peerprobe_memory type;
	struct _ze_device_handle_t *device;
	uintptr_t base;
	uint64_t length;
	bool is_mapping; /* from zeVirtualMemMap() */
	bool other_dmabuf; /* the claim's fd is known not to be this memory's */
	uint64_t dmabuf_size; /* of the claim's fd; 0 if that is no dma-buf */
	enum peerprobe_evidence evidence;
	uint64_t true_offset;
	/* Whose bytes the claim reaches, if someone else's. */
	uintptr_t peer_got;
	uintptr_t peer_got_base;
	/* Once a peer has read: by what, and where the claimed range lay. */
	enum pp_engine engine;
	enum pp_placement placement;
	bool by_table; /* else the accounting gave the placement */
};

/* By arithmetic alone. True if the claim is right; a skip in @finding means undecided. */
bool pp_claim_judge(const struct peerprobe_claim *claim, const struct pp_facts *facts,
		    struct pp_finding *finding);

#endif
