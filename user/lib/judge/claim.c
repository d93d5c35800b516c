// SPDX-License-Identifier: MIT
/* Name what is wrong with a claim, from the arithmetic that would have produced it. */
#include "base/parse.h"
#include "claim.h"

#define EACH_MAPPING "register each zeVirtualMemMap() mapping by itself, through its own fd"

static enum pp_kind name_wrong_offset(const struct peerprobe_claim *claim,
				      const struct pp_facts *facts)
{
	uint64_t inside = (uintptr_t)claim->pointer - facts->base;
	uint64_t start = facts->true_offset - inside;

	if (claim->offset == (uint32_t)facts->true_offset ||
	    claim->offset == (uint64_t)(int32_t)facts->true_offset)
		return PP_OFFSET_TRUNCATED;
	if (start && claim->offset == inside)
		return facts->is_mapping ? PP_MAPPING_OFFSET_MISSING : PP_POOL_OFFSET_MISSING;
	if (inside && (claim->offset == start || !claim->offset))
		return PP_OFFSET_DROPPED;
	return PP_OFFSET_WRONG;
}

static bool is_iova_misaligned(const struct peerprobe_claim *claim)
{
	return (claim->flags & PEERPROBE_CLAIM_IOVA) && (claim->iova ^ claim->offset) % PP_PAGE;
}

static bool is_address(const struct peerprobe_claim *claim, const struct pp_facts *facts)
{
	return claim->offset >= facts->dmabuf_size &&
	       (claim->offset / PP_PAGE == (uintptr_t)claim->pointer / PP_PAGE ||
		claim->offset == facts->base);
}

static bool is_covered(uint64_t offset, uint64_t length, uint64_t size)
{
	return length <= size && offset <= size - length;
}

static bool found_wrong_offset(const struct peerprobe_claim *claim, const struct pp_facts *facts,
			       enum pp_kind kind, struct pp_finding *finding)
{
	pp_found_fault(finding, kind, "claimed offset 0x%" PRIx64, claim->offset);
	if (facts->evidence)
		pp_append(finding->reason, sizeof(finding->reason),
			  ", true offset 0x%" PRIx64 " (%s)", facts->true_offset,
			  facts->evidence == PEERPROBE_EVIDENCE_CONTENT ? "proved by content" :
									  "derived");
	if (kind == PP_POOL_OFFSET_MISSING)
		pp_add_detail(finding, "the dma-buf is %s and holds other allocations too",
			      pp_size_text(facts->dmabuf_size).text);
	if (kind == PP_IOVA_MISALIGNED)
		pp_add_detail(finding, "the iova is %#" PRIx64, claim->iova);
	if (facts->peer_got && facts->peer_got_base != facts->base)
		pp_add_detail(finding, "the peer %s the bytes of the allocation at %#" PRIxPTR,
			      facts->evidence == PEERPROBE_EVIDENCE_CONTENT ? "read" : "would read",
			      facts->peer_got_base);
	else if (facts->peer_got)
		pp_add_detail(finding,
			      "that offset of the dma-buf is byte 0x%" PRIxPTR
			      " of the allocation, not byte 0x%" PRIxPTR,
			      facts->peer_got - facts->base,
			      (uintptr_t)claim->pointer - facts->base);
	return false;
}

static bool found_uncovered(const struct peerprobe_claim *claim, const struct pp_facts *facts,
			    struct pp_finding *finding)
{
	pp_found_fault(finding, PP_RANGE_NOT_COVERED,
		       "%s at offset 0x%" PRIx64 " pass the end of a dma-buf of %s",
		       pp_size_text(claim->length).text, claim->offset,
		       pp_size_text(facts->dmabuf_size).text);
	if (facts->is_mapping)
		finding->remedy = EACH_MAPPING;
	else if (facts->length <= facts->dmabuf_size)
		finding->remedy = "register no more than the allocation holds from the pointer on";
	return false;
}

bool pp_claim_judge(const struct peerprobe_claim *claim, const struct pp_facts *facts,
		    struct pp_finding *finding)
{
	*finding = (struct pp_finding){};

	if (!facts->dmabuf_size)
		return pp_found_fault(
			finding, PP_STALE_HANDLE,
			"fd %d is closed, or has become something other than a dma-buf", claim->fd);
	/* Memory that spans tiles has other dma-bufs too, and then the length is the mistake. */
	if (facts->other_dmabuf && facts->length <= facts->dmabuf_size)
		return pp_found_fault(finding, PP_STALE_HANDLE,
				      "fd %d is the dma-buf of other memory, perhaps since freed",
				      claim->fd);
	if (is_address(claim, facts))
		return found_wrong_offset(claim, facts, PP_OFFSET_IS_ADDRESS, finding);

	if (facts->evidence && claim->offset != facts->true_offset &&
	    facts->true_offset < facts->dmabuf_size) {
		enum pp_kind kind = name_wrong_offset(claim, facts);

		if (kind == PP_OFFSET_WRONG && is_iova_misaligned(claim))
			kind = PP_IOVA_MISALIGNED;
		return found_wrong_offset(claim, facts, kind, finding);
	}
	if (!is_covered(facts->evidence ? facts->true_offset : claim->offset, claim->length,
			facts->dmabuf_size))
		return found_uncovered(claim, facts, finding);
	/* A physical object is mapped on a device once, so what follows is another. */
	if (facts->is_mapping && facts->type == PEERPROBE_MEMORY_DEVICE &&
	    !is_covered((uintptr_t)claim->pointer - facts->base, claim->length, facts->length)) {
		pp_found_fault(finding, PP_RANGE_NOT_COVERED,
			       "the range passes the end of its mapping of %s",
			       pp_size_text(facts->length).text);
		finding->remedy = EACH_MAPPING;
		return false;
	}
	if (facts->other_dmabuf)
		return pp_found_fault(finding, PP_STALE_HANDLE,
				      "fd %d is not the dma-buf that holds the pointer's byte",
				      claim->fd);
	if (is_iova_misaligned(claim))
		return found_wrong_offset(claim, facts, PP_IOVA_MISALIGNED, finding);
	if (!facts->evidence)
		return pp_found_skip(finding, PP_KIND_NONE, NULL, "the true offset is not known");
	return true;
}
