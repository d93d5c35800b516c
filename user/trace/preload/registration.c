// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/dmabuf.h"
#include "claim/prove.h"
#include "exports.h"
#include "gpu.h"
#include "level_zero/offset.h"
#include "memory.h"
#include "peer/choose.h"
#include "record.h"
#include "registration.h"

struct region {
	struct pp_interval interval; /* it starts at the address of the ibv_mr */
	uint64_t address;
	uint64_t serial; /* of the allocation there */
	uint64_t inode;
};

static struct pp_registry regions = PP_REGISTRY(struct region);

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

/* Have a peer read the range. Returns NULL, or why that did not decide. */
static const char *confirm(const struct peerprobe_claim *claim, const char *nic,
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

static struct pp_facts judge(struct pp_registration *seen, const char *call, const void *caller,
			     const char *nic, struct pp_finding *finding)
{
	struct pp_runtime runtime = { pp_ze_pools(NULL), pp_ze_object_id };
	struct pp_finding proved, note;
	struct pp_allocation victim;
	const char *unconfirmed;
	struct pp_facts facts;

	seen->claim.context = seen->allocation.interval.owner;
	seen->given = exports_get(seen->inode);
	seen->own = exports_get(seen->allocation.inode);
	facts = pp_trace_facts(seen, &runtime);
	if (memory_get(pp_trace_reached(seen, &facts), &victim))
		pp_trace_add_victim(seen, &victim, &facts);
	pp_claim_judge(&seen->claim, &facts, finding);
	if (!pp_trace_judge_compression(seen, gpu_compression(seen->allocation.device), &note))
		log_finding(&note, call, caller, &seen->allocation);
	if (!trace_log->confirm)
		return facts;

	/* Where content decides, it overrules what was derived. */
	unconfirmed = confirm(&seen->claim, nic, &facts, &proved);
	if (unconfirmed) {
		pp_trace_note(&note, "not confirmed: %s", unconfirmed);
		log_finding(&note, call, caller, &seen->allocation);
	} else {
		*finding = proved;
	}
	return facts;
}

uint64_t registration_judge(const char *call, const void *caller, const char *nic, int fd,
			    uint64_t offset, uint64_t length, uint64_t iova)
{
	struct pp_registration seen = {
		.claim = { .pointer = (void *)iova,
			   .length = length,
			   .fd = fd,
			   .flags = PEERPROBE_CLAIM_IOVA,
			   .offset = offset,
			   .iova = iova },
	};
	struct pp_trace_record record = {};
	unsigned int counters;
	struct pp_facts facts;
	bool is_live;

	/* UCX and libfabric ask with fd -1 whether the NIC takes dma-bufs at all. */
	if (fd < 0 || !length)
		return 0;

	seen.inode = pp_dmabuf_identify(fd, &seen.dmabuf_size);
	is_live = memory_get(iova, &seen.allocation) && !pp_ze_load();
	if (is_live)
		facts = judge(&seen, call, caller, nic, &record.finding);
	else
		seen.allocation = (struct pp_allocation){ .interval.start = iova };
	counters = pp_trace_conclude(&seen.claim, is_live ? &facts : NULL, &record);
	for (int counter = 0; counter < PP_COUNTERS; counter++)
		if (counters & 1 << counter)
			pp_trace_count(trace_log, counter);
	if (record.finding.verdict != PP_PASS)
		log_record(&record, call, caller, &seen.allocation);
	return seen.inode;
}

void registration_judge_plain(const char *call, const void *caller, const void *address)
{
	struct pp_allocation allocation;
	struct pp_finding finding;

	if (memory_get((uintptr_t)address, &allocation) &&
	    !pp_trace_judge_plain_registration(&allocation, &finding))
		log_finding(&finding, call, caller, &allocation);
}

static void count(const struct region *region, int change)
{
	memory_count_registration(region->address, region->serial, change);
	exports_count_registration(region->inode, change);
}

void registration_add(const void *region, uint64_t address, uint64_t inode)
{
	struct region added = { { (uintptr_t)region, 1 }, .address = address, .inode = inode };
	struct pp_allocation allocation;

	if (memory_get(address, &allocation))
		added.serial = allocation.serial;
	else if (!inode)
		return;
	if (pp_registry_add(&regions, &added.interval))
		count(&added, 1);
}

void registration_remove(const void *region)
{
	struct region removed;

	if (pp_registry_take(&regions, &(struct pp_interval){ (uintptr_t)region, 1 }, &removed))
		count(&removed, -1);
}

void registration_forget_all(void)
{
	pp_registry_abandon(&regions);
}
