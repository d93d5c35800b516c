/* SPDX-License-Identifier: MIT */
/* The verbs contexts whose work requests are watched. Looking one up takes no lock. */
#ifndef TRACER_CONTEXTS_H
#define TRACER_CONTEXTS_H

#include <infiniband/verbs.h>

#include "regions.h"

struct context {
	unsigned int space; /* of its local keys */
	uint8_t nic; /* its place in the log, and the space of its remote keys */
	struct ibv_context_ops original;
};

/* NULL if @verbs is not watched. */
struct context *contexts_find(const struct ibv_context *verbs);

/* Make its entry, if it has none and there is room, and then call @patch on it. */
struct context *contexts_add(struct ibv_context *verbs, uint8_t nic,
			     void (*patch)(struct ibv_context_ops *ops));

static inline uint64_t contexts_key(const struct context *context, bool is_remote, uint32_t key)
{
	return regions_key(is_remote ? context->nic : context->space, is_remote, key);
}

/* In a child of fork(), which keeps the patched operations. */
void contexts_unlock(void);

#endif
