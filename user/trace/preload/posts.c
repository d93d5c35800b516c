// SPDX-License-Identifier: MIT
#include "contexts.h"
#include "interpose.h"
#include "posts.h"
#include "queue_pairs.h"
#include "site.h"
#include "transfer.h"

/* Opcodes that are not here name no ranges, or none that we know how to read. */
static const struct opcode {
	bool has_list;
	bool reads; /* the NIC reads the list's ranges, and else writes them */
	bool is_rdma;
	bool is_atomic;
} opcodes[] = {
	[IBV_WR_RDMA_WRITE] = { true, true, true },
	[IBV_WR_RDMA_WRITE_WITH_IMM] = { true, true, true },
	[IBV_WR_SEND] = { true, true },
	[IBV_WR_SEND_WITH_IMM] = { true, true },
	[IBV_WR_SEND_WITH_INV] = { true, true },
	[IBV_WR_TSO] = { true, true },
	[IBV_WR_RDMA_READ] = { true, false, true },
	[IBV_WR_ATOMIC_CMP_AND_SWP] = { true, .is_atomic = true },
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = { true, .is_atomic = true },
};

static bool judge(const struct context *context, const struct pp_access *access, const char *call)
{
	return transfer_judge(contexts_key(context, access->is_remote, access->key), access, call);
}

static bool judge_list(const struct context *context, const struct ibv_sge *list, int count,
		       bool reads, const char *call)
{
	bool known = false;

	for (int i = 0; i < count; i++)
		known |= judge(context,
			       &(struct pp_access){ list[i].addr, list[i].length, list[i].lkey,
						    .reads = reads },
			       call);
	return known;
}

static bool judge_remote(const struct context *context, const struct ibv_send_wr *request,
			 const struct opcode *opcode)
{
	struct pp_access access = { request->wr.rdma.remote_addr, 0, request->wr.rdma.rkey, true,
				    !opcode->reads };

	for (int i = 0; i < request->num_sge; i++)
		access.length += request->sg_list[i].length;
	if (opcode->is_atomic)
		access.key = request->wr.atomic.rkey;
	return judge(context, &access, "ibv_post_send");
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *first, struct ibv_send_wr **refused)
{
	const struct context *context = contexts_find(qp->context);
	unsigned int judged = 0;

	for (const struct ibv_send_wr *request = first; request && !inside_tracer;
	     request = request->next) {
		const struct opcode *opcode = (size_t)request->opcode < ARRAY_SIZE(opcodes) ?
						      &opcodes[request->opcode] :
						      NULL;
		bool known = false;

		if (!opcode || !opcode->has_list)
			continue;
		/* The CPU copies inline data, and its keys are not looked at. */
		if (!(request->send_flags & IBV_SEND_INLINE && opcode->reads))
			known = judge_list(context, request->sg_list, request->num_sge,
					   opcode->reads, "ibv_post_send");
		if ((opcode->is_rdma || opcode->is_atomic) && queue_pairs_is_loopback(qp))
			known |= judge_remote(context, request, opcode);
		judged += known;
	}
	transfer_count(judged);
	return context->original.post_send(qp, first, refused);
}

static void judge_receives(const struct context *context, const struct ibv_recv_wr *request,
			   const char *call)
{
	unsigned int judged = 0;

	for (; request && !inside_tracer; request = request->next)
		judged += judge_list(context, request->sg_list, request->num_sge, false, call);
	transfer_count(judged);
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *first, struct ibv_recv_wr **refused)
{
	const struct context *context = contexts_find(qp->context);

	judge_receives(context, first, "ibv_post_recv");
	return context->original.post_recv(qp, first, refused);
}

static int post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *first,
			 struct ibv_recv_wr **refused)
{
	const struct context *context = contexts_find(srq->context);

	judge_receives(context, first, "ibv_post_srq_recv");
	return context->original.post_srq_recv(srq, first, refused);
}

static void patch(struct ibv_context_ops *ops)
{
	__atomic_store_n(&ops->post_send, post_send, __ATOMIC_RELEASE);
	__atomic_store_n(&ops->post_recv, post_recv, __ATOMIC_RELEASE);
	__atomic_store_n(&ops->post_srq_recv, post_srq_recv, __ATOMIC_RELEASE);
}

void posts_watch(struct ibv_context *verbs, uint8_t nic, const struct ibv_mr *mr, uint64_t *keys)
{
	const struct context *context = trace_log->no_transfers ? NULL :
								  contexts_add(verbs, nic, patch);

	if (!context)
		return;
	keys[0] = contexts_key(context, false, mr->lkey);
	keys[1] = nic ? contexts_key(context, true, mr->rkey) : 0;
}
