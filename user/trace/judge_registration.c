// SPDX-License-Identifier: MIT
/* What a NIC would reach through a registration, from what the tracer has seen. */
#include "judge.h"

enum relation {
	UNKNOWN,
	OWN,
	OTHER,
};

static uint64_t id_at(const struct pp_runtime *runtime, const struct pp_allocation *allocation,
		      uint64_t address)
{
	return runtime->object_id(allocation->interval.owner, address);
}

/* Is the registered fd the allocation's own dma-buf? */
static enum relation relate(const struct pp_registration *registration,
			    const struct pp_runtime *runtime)
{
	const struct pp_seen_dmabuf *given = &registration->given, *own = &registration->own;
	const struct pp_allocation *allocation = &registration->allocation;

	if (!registration->inode)
		return OTHER;
	if (allocation->inode == registration->inode)
		return OWN;
	if (allocation->type == PEERPROBE_MEMORY_SHARED)
		return OTHER;
	/* Memory that spans tiles has further dma-bufs, whose export the tracer cannot see. */
	if (allocation->inode)
		return own->size && own->size < allocation->interval.length ? UNKNOWN : OTHER;
	if (!given->size)
		return UNKNOWN;

	/* The fd was exported for other memory, which is fine if both are in one buffer object. */
	if (allocation->physical != given->last.physical)
		return OTHER;
	/* Once a physical object is destroyed, the next one may get the same handle. */
	if (allocation->physical)
		return given->allocations ? OWN : UNKNOWN;
	if (id_at(runtime, allocation, allocation->interval.start) == given->object_id)
		return OWN;
	/* An import is a new buffer object with a new id, even of the same dma-buf. */
	return given->imported || allocation->imported ? UNKNOWN : OTHER;
}

/*
 * The IPC handle would say, but getting one makes the driver keep an fd open for longer, and
 * decompresses the buffer. So bisect for the lowest address that has the allocation's id, and
 * believe it if the id spans the whole dma-buf.
 */
bool pp_trace_find_start(const struct pp_allocation *allocation, uint64_t dmabuf_size,
			 const struct pp_runtime *runtime, uint64_t *start)
{
	uint64_t base = allocation->interval.start, length = allocation->interval.length;
	uint64_t smallest_pool = runtime->pools.sizes & -runtime->pools.sizes;
	uint64_t inside = 0, outside = dmabuf_size, id;

	*start = allocation->mapping_offset;
	if (allocation->physical || dmabuf_size < smallest_pool ||
	    length > runtime->pools.largest_allocation || length == dmabuf_size)
		return true;

	id = id_at(runtime, allocation, base);
	while (outside - inside > 1) {
		uint64_t middle = inside + (outside - inside) / 2;

		if (id_at(runtime, allocation, base - middle) == id)
			inside = middle;
		else
			outside = middle;
	}
	*start = inside;
	if (id && id_at(runtime, allocation, base - inside + dmabuf_size - 1) == id)
		return true;
	/* This may be no pool, but a reused buffer object of up to twice the size asked for. */
	return !inside && length > dmabuf_size / 2;
}

struct pp_facts pp_trace_facts(const struct pp_registration *registration,
			       const struct pp_runtime *runtime)
{
	const struct pp_allocation *allocation = &registration->allocation;
	enum relation relation = relate(registration, runtime);
	struct pp_facts facts = {
		.type = allocation->type,
		.device = allocation->device,
		.base = allocation->interval.start,
		.length = allocation->interval.length,
		.is_mapping = allocation->physical,
		.other_dmabuf = relation == OTHER,
		.dmabuf_size = registration->dmabuf_size,
	};
	uint64_t start;

	if (relation == OWN &&
	    pp_trace_find_start(allocation, facts.dmabuf_size, runtime, &start)) {
		facts.evidence = PEERPROBE_EVIDENCE_DERIVED;
		facts.true_offset = start + ((uintptr_t)registration->claim.pointer - facts.base);
	}
	return facts;
}

uint64_t pp_trace_reached(const struct pp_registration *registration, const struct pp_facts *facts)
{
	const struct peerprobe_claim *claim = &registration->claim;

	if (!facts->evidence || claim->offset >= facts->dmabuf_size)
		return 0;
	return (uintptr_t)claim->pointer + claim->offset - facts->true_offset;
}

void pp_trace_add_victim(const struct pp_registration *registration,
			 const struct pp_allocation *victim, struct pp_facts *facts)
{
	/* Mappings at neighbouring addresses are not neighbours in a dma-buf of just one. */
	if (victim->physical != registration->allocation.physical)
		return;
	facts->peer_got = pp_trace_reached(registration, facts);
	facts->peer_got_base = victim->interval.start;
}

unsigned int pp_trace_conclude(const struct peerprobe_claim *claim, const struct pp_facts *facts,
			       struct pp_trace_record *record)
{
	unsigned int counters = 1 << PP_COUNT_JUDGED;

	if (!facts) {
		pp_trace_note(&record->finding, "undecided: %s, %s",
			      "the iova lies in no live Level Zero allocation",
			      "and no export tells which memory was meant");
		return 1 << PP_COUNT_UNDECIDED;
	}
	if (record->finding.verdict == PP_SKIP) {
		pp_trace_note(&record->finding, "undecided: %s; try --confirm",
			      "the tracer could not tell where this memory lies in the dma-buf");
		return 1 << PP_COUNT_UNDECIDED;
	}

	record->claimed_offset = pp_known(claim->offset);
	record->true_offset = (struct pp_optional){ facts->evidence, (int64_t)facts->true_offset };
	record->length = pp_known(claim->length);
	record->dmabuf_size = (struct pp_optional){ facts->dmabuf_size,
						    (int64_t)facts->dmabuf_size };
	record->engine = facts->engine;
	record->placement = facts->placement;
	record->by_table = facts->by_table;
	record->proved = facts->evidence == PEERPROBE_EVIDENCE_CONTENT;
	if (record->proved)
		counters |= 1 << PP_COUNT_CONFIRMED;
	if (record->proved && pp_is_peer_to_peer(facts->engine, facts->placement))
		counters |= 1 << PP_COUNT_PEER_TO_PEER;
	return counters;
}

bool pp_trace_judge_compression(const struct pp_registration *registration,
				enum pp_compression compression, struct pp_finding *finding)
{
	const struct pp_seen_dmabuf *given = &registration->given;
	const char *why = "nothing decompresses it with this GPU, runtime and kernel";

	if (!registration->allocation.compressible || compression == PP_NOT_COMPRESSED)
		return true;
	if (compression == PP_COMPRESSED_UNTIL_SHARED) {
		/* An export that the tracer did not see may well have decompressed it. */
		if (!given->size || given->decompressed)
			return true;
		why = "an export does not decompress a pool whose first byte is free";
	}
	return pp_found_skip(finding, PP_MEMORY_COMPRESSED, NULL,
			     "the NIC may see compressed bytes, since %s", why);
}
