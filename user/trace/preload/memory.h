/* SPDX-License-Identifier: MIT */
/*
 * The program's Level Zero memory: what is live, and what was freed last.
 * The driver calls close() under its own locks, so it must never be called under a registry's.
 */
#ifndef TRACER_MEMORY_H
#define TRACER_MEMORY_H

#include "trace/judge.h"

/* An object of zePhysicalMemCreate(). */
struct physical {
	struct pp_interval interval; /* it starts at the handle */
	struct pp_allocation memory; /* which has no address */
};

extern struct pp_registry allocations; /* of struct pp_allocation */
extern struct pp_registry physicals;

/* Raised whenever a key may have come to mean something else. */
extern uint64_t memory_changes;

static inline void memory_note_change(void)
{
	__atomic_fetch_add(&memory_changes, 1, __ATOMIC_RELEASE);
}

/* Copy the allocation that holds @address, if there is one. */
bool memory_get(uint64_t address, struct pp_allocation *allocation);

/* Quicker than a search. It may say no of memory that is live, but never yes of any that is not. */
bool memory_is_surely_live(const struct pp_allocation *copy);
/* Let it say yes of this memory, which is live and locked. */
void memory_vouch_for(const struct pp_allocation *allocation);

/* Lock the registry, and return the record of which @copy is one. NULL once that is freed. */
struct pp_allocation *memory_lock(const struct pp_allocation *copy);

/* Does the physical object behind @mapping still exist? */
bool memory_has_physical(const struct pp_allocation *mapping);

void memory_note_freed(const struct pp_allocation *allocation);
/* Of the memory that was freed last, the first at @address to go after the time @since. */
bool memory_get_freed(uint64_t address, uint64_t since, struct pp_allocation *allocation);

uint64_t memory_live_vram(uint8_t gpu);
void memory_forget_all(void);

#endif
