// SPDX-License-Identifier: MIT
#include <time.h>

#include "loop.h"

/* 4.096 us * 2^17 for each of 8 tries: the NIC gives up after 4 s, and so before we do. */
#define ACK_TIMEOUT 17
#define RETRIES 7
#define RNR_TIMER 12
/* A small request is over by then. After that we sleep, as the NIC's driver may need the CPU. */
#define SPIN_NS 50000
#define LONGEST_NAP_NS 1000000

static struct ibv_qp *create_pair(const struct pp_loop *loop)
{
	/*
	 * Not sq_sig_all: with that, mlx5 returns a short read in its completion, and the provider
	 * copies it to the local address with the CPU. A dma-buf's iova is no such address.
	 */
	struct ibv_qp_init_attr wanted = {
		.send_cq = loop->completions,
		.recv_cq = loop->completions,
		.cap = { loop->depth, 1, 1, 1 },
		.qp_type = IBV_QPT_RC,
	};

	return pp_verbs.ibv_create_qp(loop->domain, &wanted);
}

static int join(const struct pp_loop *loop, struct ibv_qp *pair, const struct ibv_qp *other)
{
	static const struct {
		enum ibv_qp_state state;
		int mask;
	} steps[] = {
		{ IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS },
		{ IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER },
		{ IBV_QPS_RTS, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				       IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC },
	};
	struct ibv_qp_attr settings = {
		.pkey_index = loop->pkey_index,
		.port_num = loop->address.port_num,
		.qp_access_flags = PP_RDMA_ACCESS,
		.ah_attr = loop->address,
		.path_mtu = loop->mtu,
		.dest_qp_num = other->qp_num,
		.max_dest_rd_atomic = loop->reads,
		.min_rnr_timer = RNR_TIMER,
		.timeout = ACK_TIMEOUT,
		.retry_cnt = RETRIES,
		.max_rd_atomic = loop->reads,
	};
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(steps); i++) {
		settings.qp_state = steps[i].state;
		err = -pp_verbs.ibv_modify_qp(pair, &settings, IBV_QP_STATE | steps[i].mask);
	}
	return err;
}

int pp_loop_connect(struct pp_loop *loop)
{
	int err;

	loop->completions = pp_verbs.ibv_create_cq(loop->domain->context, 2 * (int)loop->depth,
						   NULL, NULL, 0);
	loop->requester = loop->completions ? create_pair(loop) : NULL;
	loop->responder = loop->requester ? create_pair(loop) : NULL;
	if (!loop->responder) {
		err = -errno;
		pp_loop_disconnect(loop);
		return err < 0 ? err : -EIO;
	}
	err = join(loop, loop->responder, loop->requester);
	err = err ?: join(loop, loop->requester, loop->responder);
	if (err)
		pp_loop_disconnect(loop);
	return err;
}

void pp_loop_disconnect(struct pp_loop *loop)
{
	if (loop->requester)
		pp_verbs.ibv_destroy_qp(loop->requester);
	if (loop->responder)
		pp_verbs.ibv_destroy_qp(loop->responder);
	if (loop->completions)
		pp_verbs.ibv_destroy_cq(loop->completions);
	loop->requester = NULL;
	loop->responder = NULL;
	loop->completions = NULL;
}

static int post(const struct pp_loop *loop, const struct pp_loop_request *request, size_t index)
{
	struct ibv_sge local = request->local;
	struct ibv_send_wr *refused, work = {
		.wr_id = index,
		.sg_list = &local,
		.num_sge = 1,
		.opcode = request->opcode,
		.send_flags = IBV_SEND_SIGNALED,
		.wr.rdma = { request->remote_address, request->remote_key },
	};

	return -ibv_post_send(loop->requester, &work, &refused);
}

static int await(const struct pp_loop *loop, struct ibv_wc *completion)
{
	uint64_t start = pp_now_ns();

	for (;;) {
		/* Taken before the poll, so that a process that was stopped looks once more. */
		uint64_t waited = pp_now_ns() - start;
		int count = ibv_poll_cq(loop->completions, 1, completion);

		if (count < 0)
			completion->status = IBV_WC_FATAL_ERR;
		if (count)
			return completion->status == IBV_WC_SUCCESS ? 0 : -EIO;
		if (waited > loop->patience_ns)
			return -ETIMEDOUT;
		if (waited > SPIN_NS)
			nanosleep(&(struct timespec){ 0, pp_min(waited / 8, LONGEST_NAP_NS) },
				  NULL);
	}
}

int pp_loop_run(struct pp_loop *loop, const struct pp_loop_request *requests, size_t count,
		struct ibv_wc *failure)
{
	int err = loop->requester ? 0 : pp_loop_connect(loop);

	*failure = (struct ibv_wc){};
	for (size_t posted = 0, done = 0; !err && done < count; done++) {
		for (; !err && posted < count && posted - done < loop->depth; posted++)
			err = post(loop, &requests[posted], posted);
		err = err ?: await(loop, failure);
		failure->wr_id = done;
	}
	/* An error breaks both pairs, and irdma cannot reset one. This also stops what runs. */
	if (err)
		pp_loop_disconnect(loop);
	return err;
}
