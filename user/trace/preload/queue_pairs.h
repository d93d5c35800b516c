/* SPDX-License-Identifier: MIT */
/* What is kept for a queue pair that is connected to its own NIC, or takes ibv_wr_*() calls. */
#ifndef TRACER_QUEUE_PAIRS_H
#define TRACER_QUEUE_PAIRS_H

#include <infiniband/verbs.h>

#include "trace/judge.h"

struct noted_access {
	struct pp_access access;
	bool is_first; /* of its request */
};

struct queue_pair {
	struct pp_interval interval; /* it starts at the address of the ibv_qp */
	bool is_loopback; /* so its rkeys are those of a NIC that we know */

	bool is_patched;
	struct ibv_qp_ex original; /* only for its operations */
	/* Since ibv_wr_start(), which takes the provider's lock. */
	struct pp_access request; /* the latest: its remote side, and whether it reads the local */
	struct noted_access *accesses;
	size_t count, room;
};

/* NULL if there is none. It is valid until @qp is destroyed. */
struct queue_pair *queue_pairs_find(const struct ibv_qp *qp);
/* NULL if there is no memory. */
struct queue_pair *queue_pairs_add(const struct ibv_qp *qp);

bool queue_pairs_is_loopback(const struct ibv_qp *qp);
/* @qp has been given the path @to. */
void queue_pairs_connect(struct ibv_qp *qp, const struct ibv_ah_attr *to);

/* In a child of fork(), which keeps the patched operations. */
void queue_pairs_unlock(void);

#endif
