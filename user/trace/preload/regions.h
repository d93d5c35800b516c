/* SPDX-License-Identifier: MIT */
/* The registrations that NICs have accepted, by their handles and by their keys. */
#ifndef TRACER_REGIONS_H
#define TRACER_REGIONS_H

#include "trace/judge.h"

/* One number for a key, and the @space, which is not 0, in which it is unique. */
static inline uint64_t regions_key(unsigned int space, bool is_remote, uint32_t key)
{
	return ((uint64_t)space << 1 | is_remote) << 32 | key;
}

void regions_add(struct pp_region *region);
void regions_remove(const void *handle);
/* All that have a local key in @space. */
void regions_remove_all(unsigned int space);
bool regions_find(uint64_t key, struct pp_region *region);
void regions_forget_all(void);

#endif
