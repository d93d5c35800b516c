/* SPDX-License-Identifier: MIT */
/* FNV-1a, by which the log's tables find what they already hold. */
#ifndef PP_TRACE_HASH_H
#define PP_TRACE_HASH_H

#include <string.h>

#include "base/util.h"

#define PP_HASH_START UINT64_C(0xcbf29ce484222325)
#define PP_HASH_PRIME UINT64_C(0x100000001b3)

static inline uint64_t pp_hash(uint64_t sum, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		sum = (sum ^ ((const uint8_t *)bytes)[i]) * PP_HASH_PRIME;
	return sum;
}

static inline uint64_t pp_hash_text(uint64_t sum, const char *text)
{
	return pp_hash(sum, text, strlen(text) + 1);
}

/* Take an empty entry of a shared table for @key. Returns the key that it had: 0 if it is ours. */
static inline uint64_t pp_claim_key(uint64_t *entry, uint64_t key)
{
	uint64_t found = __atomic_load_n(entry, __ATOMIC_RELAXED);

	if (!found)
		__atomic_compare_exchange_n(entry, &found, key, false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
	return found;
}

#endif
