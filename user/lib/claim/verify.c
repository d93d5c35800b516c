// SPDX-License-Identifier: MIT
/* peerprobe_verify(): gather the facts by asking the driver. */
#include <stdio.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "level_zero/offset.h"
#include "prove.h"

static struct pp_facts gather(const struct peerprobe_claim *claim,
			      const struct peerprobe_location *location)
{
	struct pp_facts facts = {
		.type = location->type,
		.device = location->device,
		.base = (uintptr_t)location->base,
		.length = location->length,
		.is_mapping = pp_ze_is_mapping(claim->context, location->base, location->length),
	};

	pp_dmabuf_size(claim->fd, &facts.dmabuf_size);
	if (location->fd < 0) {
		facts.other_dmabuf = location->type == PEERPROBE_MEMORY_SHARED;
	} else if (pp_dmabuf_inode(location->fd) != pp_dmabuf_inode(claim->fd)) {
		facts.other_dmabuf = true;
	} else {
		facts.evidence = PEERPROBE_EVIDENCE_DERIVED;
		facts.true_offset = location->offset;
	}
	return facts;
}

static void publish(const struct pp_facts *facts, const struct pp_finding *finding,
		    struct peerprobe_verdict *verdict)
{
	static const enum peerprobe_outcome outcomes[] = {
		[PP_PASS] = PEERPROBE_RIGHT,
		[PP_FAIL] = PEERPROBE_WRONG,
		[PP_SKIP] = PEERPROBE_UNDECIDED,
	};

	*verdict = (struct peerprobe_verdict){
		.outcome = outcomes[finding->verdict],
		.evidence = facts->evidence,
		.true_offset = facts->true_offset,
		.kind = pp_kinds[finding->kind].name,
		.remedy = finding->remedy ?: pp_kinds[finding->kind].remedy,
		.engine = pp_engine_names[facts->engine],
		.placement = pp_placement_names[facts->placement],
		.peer_got = (const void *)facts->peer_got,
		.peer_got_base = (const void *)facts->peer_got_base,
	};
	snprintf(verdict->reason, sizeof(verdict->reason), "%s",
		 *finding->reason ? finding->reason : "the peer reads the pointer's bytes");
}

int peerprobe_verify(struct peerprobe_peer *peer, const struct peerprobe_claim *claim,
		     unsigned int flags, struct peerprobe_verdict *verdict)
{
	struct peerprobe_peer *borrowed = NULL;
	struct peerprobe_location location;
	struct pp_facts facts = {};
	struct pp_finding finding;
	int err;

	*verdict = (struct peerprobe_verdict){};
	if ((flags & ~PEERPROBE_VERIFY_MAY_TAG) || (claim->flags & ~PEERPROBE_CLAIM_IOVA))
		return pp_fail(-EINVAL, "unknown flags; this library is older than its header");
	if (!claim->length)
		return pp_fail(-EINVAL, "a claim needs a length of at least one byte");
	if (claim->fd < 0)
		return pp_fail(-EBADF, "a claim needs a dma-buf fd, not %d", claim->fd);
	err = peerprobe_query(claim->context, claim->pointer, &location);
	if (err)
		return err;

	if (location.type == PEERPROBE_MEMORY_UNKNOWN) {
		pp_found_skip(&finding, PP_KIND_NONE, "check that it has not been freed", "%s",
			      location.why_no_fd);
	} else {
		facts = gather(claim, &location);
		if (!peer)
			err = peerprobe_peer_open(NULL, location.gpu, &borrowed);
		if (!err)
			err = pp_claim_prove(peer ?: borrowed, claim,
					     flags & PEERPROBE_VERIFY_MAY_TAG ? PP_MAY_TAG : 0,
					     &facts, &finding);
	}

	peerprobe_peer_close(borrowed);
	if (location.fd >= 0)
		close(location.fd);
	if (!err)
		publish(&facts, &finding, verdict);
	return err;
}
