// SPDX-License-Identifier: MIT
#include "memory.h"

#define FREED_KEPT 256
#define VOUCHED 65521

struct pp_registry allocations = PP_REGISTRY(struct pp_allocation);
struct pp_registry physicals = PP_REGISTRY(struct physical);
uint64_t memory_changes;

/* A ring, under the lock of the live allocations. */
static struct pp_allocation freed[FREED_KEPT];
static uint64_t freed_count;

static uint64_t vouched[VOUCHED];

bool memory_is_surely_live(const struct pp_allocation *copy)
{
	return copy->serial &&
	       __atomic_load_n(&vouched[copy->serial % VOUCHED], __ATOMIC_ACQUIRE) == copy->serial;
}

void memory_vouch_for(const struct pp_allocation *allocation)
{
	__atomic_store_n(&vouched[allocation->serial % VOUCHED], allocation->serial,
			 __ATOMIC_RELEASE);
}

bool memory_get(uint64_t address, struct pp_allocation *allocation)
{
	return pp_registry_get(&allocations, address, allocation);
}

struct pp_allocation *memory_lock(const struct pp_allocation *copy)
{
	struct pp_allocation *allocation = pp_registry_lock(&allocations, copy->interval.start);

	return allocation && allocation->serial == copy->serial ? allocation : NULL;
}

bool memory_has_physical(const struct pp_allocation *mapping)
{
	struct physical physical;

	return pp_registry_get(&physicals, (uintptr_t)mapping->physical, &physical) &&
	       physical.memory.serial == mapping->physical_serial;
}

void memory_note_freed(const struct pp_allocation *allocation)
{
	pp_registry_lock(&allocations, 0);
	if (memory_is_surely_live(allocation))
		__atomic_store_n(&vouched[allocation->serial % VOUCHED], 0, __ATOMIC_RELEASE);
	freed[freed_count++ % FREED_KEPT] = *allocation;
	pp_registry_unlock(&allocations);
	memory_note_change();
}

bool memory_get_freed(uint64_t address, uint64_t since, struct pp_allocation *allocation)
{
	bool found = false;

	pp_registry_lock(&allocations, 0);
	for (uint64_t age = 1; age <= pp_min(freed_count, FREED_KEPT); age++) {
		const struct pp_allocation *old = &freed[(freed_count - age) % FREED_KEPT];

		if (old->freed < since)
			break;
		if (pp_within(address, old->interval.start, old->interval.length)) {
			*allocation = *old;
			found = true;
		}
	}
	pp_registry_unlock(&allocations);
	return found;
}

static uint64_t vram_of(const struct pp_allocation *allocation, uint8_t gpu)
{
	return allocation->gpu == gpu && allocation->type != PEERPROBE_MEMORY_HOST &&
			       !allocation->imported ?
		       allocation->interval.length :
		       0;
}

uint64_t memory_live_vram(uint8_t gpu)
{
	struct pp_interval rest = PP_EVERYTHING;
	struct pp_allocation *allocation;
	struct physical *physical;
	uint64_t sum = 0;

	pp_registry_lock(&allocations, 0);
	while ((allocation = pp_registry_next(&allocations, &rest)))
		sum += allocation->physical ? 0 : vram_of(allocation, gpu);
	pp_registry_unlock(&allocations);

	rest = PP_EVERYTHING;
	pp_registry_lock(&physicals, 0);
	while ((physical = pp_registry_next(&physicals, &rest)))
		sum += vram_of(&physical->memory, gpu);
	pp_registry_unlock(&physicals);
	return sum;
}

void memory_forget_all(void)
{
	pp_registry_abandon(&allocations);
	pp_registry_abandon(&physicals);
	freed_count = 0;
	memory_note_change();
}
