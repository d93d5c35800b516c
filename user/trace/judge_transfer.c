// SPDX-License-Identifier: MIT
/* Whether the key of a work request stands for the bytes that the program means. */
#include "judge.h"

static const char *key_name(const struct pp_access *access)
{
	return access->is_remote ? "rkey" : "lkey";
}

bool pp_trace_judge_range(const struct pp_region *region, const struct pp_access *access,
			  struct pp_finding *finding)
{
	bool starts_inside = pp_within(access->iova, region->iova, region->length);

	if (starts_inside && access->length <= region->length - (access->iova - region->iova))
		return true;
	pp_found_fault(finding, PP_OUTSIDE_KEY_RANGE,
		       "the request names %s at 0x%" PRIx64 ", but %s %#x covers %s at 0x%" PRIx64,
		       pp_size_text(access->length).text, access->iova, key_name(access),
		       access->key, pp_size_text(region->length).text, region->iova);
	if (starts_inside) {
		pp_add_detail(finding, "it passes the end by %s",
			      pp_size_text(access->length -
					   (region->iova + region->length - access->iova))
				      .text);
	} else if (region->inode && pp_within(access->iova, region->offset, region->length)) {
		pp_add_detail(finding,
			      "that address is an offset in the dma-buf, as ibv_mr.addr is");
		finding->remedy = "count addresses from the iova, and not from ibv_mr.addr";
	} else if (region->address && pp_within(access->iova, region->address, region->length)) {
		pp_add_detail(finding, "that address is the pointer, which is not the key's iova");
		finding->remedy = "register with the pointer as the iova, or count from the iova";
	}
	return false;
}

/* Newer memory may lie in the very bytes that were registered, as it does in a pool. */
static bool is_same_memory(const struct pp_region *region, const struct pp_present *present)
{
	const struct pp_allocation *then = &region->allocation, *now = present->live;

	if (now->serial < region->made)
		return true;
	if (then->physical || now->physical)
		return now->physical_serial == then->physical_serial &&
		       now->interval.start - now->mapping_offset ==
			       then->interval.start - then->mapping_offset;
	if (now->imported)
		return now->origin.inode == (region->inode ?: then->origin.inode);
	/* The runtime may hand out the same host pages again, and nothing tells if it has. */
	if (!region->inode && then->type != PEERPROBE_MEMORY_DEVICE)
		return true;
	return present->object_id == region->object_id;
}

bool pp_trace_judge_key(const struct pp_region *region, const struct pp_access *access,
			const struct pp_present *present, struct pp_finding *finding)
{
	/* A NIC needs no GPU address, so a key may outlive a mapping, or the import of an fd. */
	bool is_kept = present->physical_lives ||
		       (present->freed && present->freed->imported && region->inode);

	if (present->live ? is_same_memory(region, present) : !present->freed || is_kept)
		return true;
	pp_found_fault(finding, PP_STALE_KEY, "%s %#x was registered for memory that has been %s",
		       key_name(access), access->key,
		       present->physical_lives ? "unmapped" : "freed");
	if (present->live)
		pp_add_detail(
			finding,
			"new memory has that address now, but the key is still the old memory's");
	return false;
}
