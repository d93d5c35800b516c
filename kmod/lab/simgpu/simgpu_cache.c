// SPDX-License-Identifier: GPL-2.0
/*
 * The faults in which the GPU and a peer see different bytes. A cache stands between the blitter
 * and one range of an exported object. The blitter always reads back what it wrote; the kind
 * decides what reaches VRAM. All of this runs under the object's reservation.
 */

#include "simgpu_bo.h"

#define CACHE_FAULTS \
	(BIT(SIMFAULT_DATA_STALE) | BIT(SIMFAULT_DATA_CORRUPT) | BIT(SIMFAULT_WRITE_LOST))

struct simgpu_cache {
	struct simfault fault;
	u8 bytes[];
};

static void exchange(struct simgpu_bo *bo, bool to_vram)
{
	const struct simfault *fault = &bo->cache->fault;
	u64 offset, len;

	for (offset = fault->start; offset < fault->end; offset += len) {
		u8 *cached = bo->cache->bytes + (offset - fault->start), *vram;

		len = fault->end - offset;
		vram = simgpu_store_address(&bo->store, offset, &len);
		memcpy(to_vram ? vram : cached, to_vram ? cached : vram, len);
		cond_resched();
	}
}

/* Makes VRAM hold what the blitter sees, and removes the cache. */
void simgpu_cache_flush(struct simgpu_bo *bo)
{
	if (bo->cache)
		exchange(bo, true);
	kvfree(bo->cache);
	bo->cache = NULL;
}

/* Brings the cache into line with the switches. */
int simgpu_cache_update(struct simgpu_bo *bo)
{
	struct simfault fault = simfault_for(bo->base.size);
	const struct simfault *old = bo->cache ? &bo->cache->fault : NULL;

	if (old && old->kind == fault.kind && old->start == fault.start && old->end == fault.end &&
	    old->bits == fault.bits)
		return 0;

	simgpu_cache_flush(bo);
	if (!(BIT(fault.kind) & CACHE_FAULTS) || !bo->exported ||
	    bo->region == SIMGPU_REGION_SYSTEM)
		return 0;

	bo->cache = kvmalloc(struct_size(bo->cache, bytes, fault.end - fault.start),
			     GFP_KERNEL | __GFP_NOWARN);
	if (!bo->cache)
		return -ENOMEM;
	bo->cache->fault = fault;
	exchange(bo, false);
	return 0;
}

/* The blitter's view of the byte at @offset, or NULL if that is VRAM. Cuts @len down to suit. */
u8 *simgpu_cache_find(struct simgpu_bo *bo, u64 offset, u64 *len)
{
	struct simgpu_cache *cache = bo->cache;

	if (!cache || !simgpu_range_holds(cache->fault.start, cache->fault.end, offset, len))
		return NULL;
	return cache->bytes + (offset - cache->fault.start);
}

/* A write that is late for its fence lands only when the next one pushes it out. */
void simgpu_cache_before_write(struct simgpu_bo *bo, const u8 *cached, u8 *vram, u64 len)
{
	if (bo->cache->fault.kind == SIMFAULT_DATA_STALE)
		memcpy(vram, cached, len);
}

void simgpu_cache_after_write(struct simgpu_bo *bo, const u8 *cached, u8 *vram, u64 len)
{
	const struct simfault *fault = &bo->cache->fault;

	simfault_count_hit();
	if (fault->kind == SIMFAULT_WRITE_LOST)
		memcpy(vram, cached, len);
	if (fault->kind != SIMFAULT_DATA_CORRUPT)
		return;

	/* Without bits to flip, the first stage of a compressor: differences, here never zero. */
	for (u64 i = 0; i < len; i++)
		vram[i] = cached[i] ^ (fault->bits ?: (i ? cached[i - 1] : 0) ?: 0xff);
}
