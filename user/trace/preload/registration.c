// SPDX-License-Identifier: MIT
/* Judge one registration from what was seen, and with --confirm by content. */
#include "base/dmabuf.h"
#include "claim/prove.h"
#include "level_zero/loader.h"
#include "tracer.h"

/* No pool is smaller, and none holds a larger allocation. */
#define POOL_LIMIT (2 * MIB)

/*
 * Where the allocation starts in its dma-buf. The IPC handle would say, but getting one
 * makes the driver keep an fd open for longer, and decompresses the buffer. So find by
 * bisection where the pool's id begins, and believe it if it spans the whole dma-buf.
 */
static bool find_start(const struct allocation *allocation, uint64_t dmabuf_size, uint64_t *start)
{
	uint64_t base = allocation->node.start, inside = 0, outside = dmabuf_size, id;

	*start = allocation->mapping_offset;
	if (allocation->physical || dmabuf_size < POOL_LIMIT ||
	    allocation->node.length > POOL_LIMIT || allocation->node.length == dmabuf_size)
		return true;

	id = object_id(allocation->context, base);
	while (outside - inside > 1) {
		uint64_t middle = inside + (outside - inside) / 2;

		if (object_id(allocation->context, base - middle) == id)
			inside = middle;
		else
			outside = middle;
	}
	*start = inside;
	if (id && object_id(allocation->context, base - inside + dmabuf_size - 1) == id)
		return true;
	/* A reused buffer object may be twice the size asked for, but no pool holds just one. */
	return !inside && allocation->node.length > dmabuf_size / 2;
}

enum relation {
	UNKNOWN,
	OWN,
	OTHER,
};

static enum relation relate(const struct allocation *allocation, uint64_t inode)
{
	struct dmabuf dmabuf;

	if (allocation->inode == inode)
		return OWN;
	if (allocation->type == PEERPROBE_MEMORY_SHARED)
		return OTHER;
	/* The other parts of memory that spans tiles are exported where we cannot see. */
	if (allocation->inode)
		return memory_find_dmabuf(allocation->inode, &dmabuf) &&
				       dmabuf.size < allocation->node.length ?
			       UNKNOWN :
			       OTHER;
	if (!memory_find_dmabuf(inode, &dmabuf))
		return UNKNOWN;

	/* The fd came from other memory, which is fine for a neighbour in the same pool. */
	if (allocation->physical != dmabuf.owner.physical)
		return OTHER;
	/* A destroyed physical object's handle may be given to the next. */
	if (allocation->physical)
		return dmabuf.allocations ? OWN : UNKNOWN;
	if (object_id(allocation->context, allocation->node.start) == dmabuf.object_id)
		return OWN;
	return dmabuf.imported || allocation->imported ? UNKNOWN : OTHER;
}

static struct pp_facts gather(const struct allocation *allocation,
			      const struct peerprobe_claim *claim, uint64_t inode, uint64_t size)
{
	enum relation relation = inode ? relate(allocation, inode) : OTHER;
	uint64_t pointer = (uintptr_t)claim->pointer, start;
	struct pp_facts facts = {
		.type = allocation->type,
		.device = allocation->device,
		.base = allocation->node.start,
		.length = allocation->node.length,
		.is_mapping = allocation->physical,
		.other_dmabuf = relation == OTHER,
		.dmabuf_size = size,
	};
	struct allocation victim;

	if (relation != OWN || !find_start(allocation, size, &start))
		return facts;
	facts.evidence = PEERPROBE_EVIDENCE_DERIVED;
	facts.true_offset = start + (pointer - facts.base);

	pointer += claim->offset - facts.true_offset;
	if (claim->offset < size && memory_find(pointer, &victim) &&
	    victim.physical == allocation->physical) {
		facts.peer_got = pointer;
		facts.peer_got_base = victim.node.start;
	}
	return facts;
}

/* Content overrules what was derived, if it can decide. */
static void confirm(const struct peerprobe_claim *claim, struct pp_facts *facts,
		    struct pp_trace_record *record)
{
	struct peerprobe_peer *peer;
	struct pp_finding proved;

	/* For this call only, so that the program never meets an fd of ours. */
	if (peerprobe_peer_open(*trace_log->peer ? trace_log->peer : NULL,
				pp_ze_pci_address(facts->device).text, &peer)) {
		add_note(*record, "not confirmed: %s", peerprobe_error());
		return;
	}
	pp_claim_prove(peer, claim, false, facts, &proved);
	peerprobe_peer_close(peer);

	if (proved.verdict == PP_SKIP)
		add_note(*record, "not confirmed: %s", proved.reason);
	else
		record->finding = proved;
}

static void judge(const struct allocation *allocation, const struct peerprobe_claim *claim,
		  uint64_t inode, uint64_t size, struct pp_trace_record record)
{
	struct pp_facts facts = gather(allocation, claim, inode, size);

	pp_claim_judge(claim, &facts, &record.finding);
	if (trace_log->confirm)
		confirm(claim, &facts, &record);

	if (record.finding.verdict == PP_SKIP) {
		pp_trace_count(trace_log, PP_COUNT_UNDECIDED);
		add_note(record,
			 "undecided: the fd's place for this memory was not seen; try --confirm");
		return;
	}
	pp_trace_count(trace_log, PP_COUNT_JUDGED);
	record.engine = facts.engine;
	record.placement = facts.placement;
	record.proved = facts.evidence == PEERPROBE_EVIDENCE_CONTENT;
	if (record.proved)
		pp_trace_count(trace_log, PP_COUNT_CONFIRMED);
	if (record.proved && pp_is_peer_to_peer(facts.engine, facts.placement))
		pp_trace_count(trace_log, PP_COUNT_PEER_TO_PEER);
	if (record.finding.verdict == PP_PASS)
		return;

	record.claimed_offset = pp_known(claim->offset);
	record.true_offset = (struct pp_optional){ facts.evidence, (int64_t)facts.true_offset };
	record.length = pp_known(claim->length);
	record.dmabuf_size = (struct pp_optional){ size, (int64_t)size };
	pp_trace_log_add(trace_log, &record);
}

uint64_t judge_registration(const char *call, const void *caller, int fd, uint64_t offset,
			    uint64_t length, uint64_t iova)
{
	uint64_t size = 0, inode = pp_dmabuf_identify(fd, &size);
	struct peerprobe_claim claim = {
		.pointer = (void *)iova,
		.length = length,
		.fd = fd,
		.flags = PEERPROBE_CLAIM_IOVA,
		.offset = offset,
		.iova = iova,
	};
	struct pp_trace_record record;
	struct allocation allocation;

	/* UCX and libfabric ask with fd -1 whether the NIC takes dma-bufs at all. */
	if (fd < 0 || !length)
		return 0;

	if (memory_find(iova, &allocation) && !pp_ze_load()) {
		claim.context = allocation.context;
		judge(&allocation, &claim, inode, size, start_record(call, caller, &allocation));
	} else {
		record = start_record(call, caller, NULL);
		record.pointer = iova;
		pp_trace_count(trace_log, PP_COUNT_UNDECIDED);
		add_note(record, "undecided: the iova lies in no live Level Zero allocation");
	}
	return inode;
}

void judge_plain_registration(const char *call, const void *caller, const void *address)
{
	struct allocation allocation;

	if (memory_find((uintptr_t)address, &allocation) &&
	    allocation.type == PEERPROBE_MEMORY_DEVICE)
		add_note(start_record(call, caller, &allocation),
			 "device memory is registered without its dma-buf, which needs a %s",
			 "peer-memory driver; use ibv_reg_dmabuf_mr()");
}
