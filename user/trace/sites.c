// SPDX-License-Identifier: MIT
#include "hash.h"
#include "sites.h"

/* Both tables fill from the front, so that their unused pages cost no memory. */
static uint32_t add(uint64_t *keys, void *entries, uint32_t room, const void *entry, size_t size)
{
	uint64_t key = pp_hash(PP_HASH_START, entry, size) ?: 1;

	for (uint32_t i = 0; i < room; i++) {
		uint64_t found = pp_claim_key(&keys[i], key);

		if (!found)
			memcpy((char *)entries + i * size, entry, size);
		if (!found || found == key)
			return i + 1;
	}
	return 0;
}

uint32_t pp_trace_add_object(struct pp_trace_sites *sites, const struct pp_trace_object *object)
{
	return add(sites->object_keys, sites->objects, PP_TRACE_OBJECTS, object, sizeof(*object));
}

uint32_t pp_trace_add_stack(struct pp_trace_sites *sites, const struct pp_trace_stack *stack,
			    bool of_finding)
{
	return add(sites->stack_keys, sites->stacks,
		   of_finding ? PP_TRACE_STACKS : PP_TRACE_STACKS / 4 * 3, stack, sizeof(*stack));
}
