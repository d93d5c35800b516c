// SPDX-License-Identifier: MIT
/*
 * The ibv_wr_*() calls, which are inline and call the operations of a queue pair. A request's
 * ranges are noted as it is built, and judged when ibv_wr_complete() hands it to the NIC.
 */
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_PRECEDENCE, since it takes a member. */
#include <stdlib.h>

#include "contexts.h"
#include "interpose.h"
#include "queue_pairs.h"
#include "site.h"
#include "transfer.h"

#define FIRST_ROOM 16

/* A request begins. The NIC @reads its local ranges, or else writes them. */
static const struct ibv_qp_ex *begin(struct ibv_qp_ex *qp, bool reads, bool is_remote,
				     uint32_t rkey, uint64_t iova)
{
	struct queue_pair *pair = queue_pairs_find(&qp->qp_base);

	pair->request = (struct pp_access){ iova, 0, rkey, is_remote, reads };
	return &pair->original;
}

static void wr_send(struct ibv_qp_ex *qp)
{
	begin(qp, true, false, 0, 0)->wr_send(qp);
}

static void wr_send_imm(struct ibv_qp_ex *qp, __be32 data)
{
	begin(qp, true, false, 0, 0)->wr_send_imm(qp, data);
}

static void wr_send_inv(struct ibv_qp_ex *qp, uint32_t rkey)
{
	begin(qp, true, false, 0, 0)->wr_send_inv(qp, rkey);
}

static void wr_send_tso(struct ibv_qp_ex *qp, void *header, uint16_t size, uint16_t segment)
{
	begin(qp, true, false, 0, 0)->wr_send_tso(qp, header, size, segment);
}

static void wr_rdma_write(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t iova)
{
	begin(qp, true, true, rkey, iova)->wr_rdma_write(qp, rkey, iova);
}

static void wr_rdma_write_imm(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t iova, __be32 data)
{
	begin(qp, true, true, rkey, iova)->wr_rdma_write_imm(qp, rkey, iova, data);
}

static void wr_rdma_read(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t iova)
{
	begin(qp, false, true, rkey, iova)->wr_rdma_read(qp, rkey, iova);
}

static void wr_atomic_cmp_swp(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t iova, uint64_t compare,
			      uint64_t swap)
{
	begin(qp, false, true, rkey, iova)->wr_atomic_cmp_swp(qp, rkey, iova, compare, swap);
}

static void wr_atomic_fetch_add(struct ibv_qp_ex *qp, uint32_t rkey, uint64_t iova, uint64_t add)
{
	begin(qp, false, true, rkey, iova)->wr_atomic_fetch_add(qp, rkey, iova, add);
}

static void grow(struct queue_pair *pair)
{
	size_t room = pp_max(2 * pair->room, FIRST_ROOM);
	void *accesses = reallocarray(pair->accesses, room, sizeof(*pair->accesses));

	if (accesses) {
		pair->accesses = accesses;
		pair->room = room;
	}
}

static void note(struct queue_pair *pair, struct pp_access access, bool is_first)
{
	if (pair->count == pair->room)
		UNNOTICED(grow(pair));
	if (pair->count < pair->room)
		pair->accesses[pair->count++] = (struct noted_access){ access, is_first };
}

static const struct ibv_qp_ex *note_list(struct ibv_qp_ex *qp, const struct ibv_sge *list,
					 size_t count)
{
	struct queue_pair *pair = queue_pairs_find(&qp->qp_base);
	struct pp_access remote = pair->request;

	for (size_t i = 0; i < count; i++) {
		note(pair,
		     (struct pp_access){ list[i].addr, list[i].length, list[i].lkey,
					 .reads = pair->request.reads },
		     !i);
		remote.length += list[i].length;
	}
	remote.reads = !remote.reads;
	if (remote.is_remote && pair->is_loopback)
		note(pair, remote, false);
	/* A builder of the provider's own may come next, which we do not see. */
	pair->request = (struct pp_access){};
	return &pair->original;
}

static void wr_set_sge(struct ibv_qp_ex *qp, uint32_t lkey, uint64_t iova, uint32_t length)
{
	note_list(qp, &(struct ibv_sge){ iova, length, lkey }, 1)
		->wr_set_sge(qp, lkey, iova, length);
}

static void wr_set_sge_list(struct ibv_qp_ex *qp, size_t count, const struct ibv_sge *list)
{
	note_list(qp, list, count)->wr_set_sge_list(qp, count, list);
}

static void wr_start(struct ibv_qp_ex *qp)
{
	struct queue_pair *pair = queue_pairs_find(&qp->qp_base);

	pair->original.wr_start(qp);
	pair->count = 0;
}

static int wr_complete(struct ibv_qp_ex *qp)
{
	const struct context *context = contexts_find(qp->qp_base.context);
	struct queue_pair *pair = queue_pairs_find(&qp->qp_base);
	unsigned int judged = 0;
	bool counted = false;

	for (size_t i = 0; context && i < pair->count; i++) {
		const struct pp_access *access = &pair->accesses[i].access;
		bool known = transfer_judge(contexts_key(context, access->is_remote, access->key),
					    access, "ibv_wr_complete");

		counted &= !pair->accesses[i].is_first;
		judged += known && !counted;
		counted |= known;
	}
	transfer_count(judged);
	return pair->original.wr_complete(qp);
}

#define PATCH(operation)                                             \
	do {                                                         \
		if (qp->operation && qp->operation != (operation)) { \
			pair->original.operation = qp->operation;    \
			qp->operation = (operation);                 \
		}                                                    \
	} while (0)

static void patch(struct ibv_qp_ex *qp, struct queue_pair *pair)
{
	pair->is_patched = true;
	PATCH(wr_send);
	PATCH(wr_send_imm);
	PATCH(wr_send_inv);
	PATCH(wr_send_tso);
	PATCH(wr_rdma_write);
	PATCH(wr_rdma_write_imm);
	PATCH(wr_rdma_read);
	PATCH(wr_atomic_cmp_swp);
	PATCH(wr_atomic_fetch_add);
	PATCH(wr_set_sge);
	PATCH(wr_set_sge_list);
	PATCH(wr_start);
	PATCH(wr_complete);
}

static bool is_watching(void)
{
	return trace_log && !trace_log->no_transfers && !inside_tracer;
}

INTERPOSED struct ibv_qp_ex *ibv_qp_to_qp_ex(struct ibv_qp *qp)
{
	struct ibv_qp_ex *extended = ORIGINAL(ibv_qp_to_qp_ex)(qp);
	struct queue_pair *pair = NULL;

	if (extended && is_watching())
		UNNOTICED(pair = queue_pairs_add(qp));
	if (pair && !pair->is_patched)
		patch(extended, pair);
	return extended;
}

INTERPOSED int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask)
{
	int result = ORIGINAL(ibv_modify_qp)(qp, attributes, mask);
	struct queue_pair *pair;

	if (result || !is_watching())
		return result;
	if (mask & IBV_QP_AV)
		UNNOTICED(queue_pairs_connect(qp, &attributes->ah_attr));
	/* mlx5 changes some of the operations with the state. */
	pair = queue_pairs_find(qp);
	if (pair && pair->is_patched)
		patch((struct ibv_qp_ex *)qp, pair);
	return 0;
}
