// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "wire.h"

static struct wire current;

static struct ibv_qp *create(void)
{
	struct ibv_qp_init_attr_ex wanted = {
		.send_cq = current.completions,
		.recv_cq = current.completions,
		.cap = { 4, 4, 2, 2, 16 },
		.qp_type = IBV_QPT_RC,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = domain,
		.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_READ,
	};
	struct ibv_qp *qp = ibv_create_qp_ex(domain->context, &wanted);

	MUST(!qp);
	return qp;
}

static void join(struct ibv_qp *qp, const struct ibv_qp *other)
{
	static const int masks[] = {
		[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
		[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER,
		[IBV_QPS_RTS] = IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC,
	};
	struct ibv_qp_attr path = { .path_mtu = IBV_MTU_1024,
				    .dest_qp_num = other->qp_num,
				    .qp_access_flags = ACCESS,
				    .max_rd_atomic = 1,
				    .max_dest_rd_atomic = 1,
				    .port_num = 1,
				    .timeout = 18,
				    .retry_cnt = 7,
				    .ah_attr = {
					    .grh.hop_limit = 1, .is_global = 1, .port_num = 1 } };

	MUST(ibv_query_gid(domain->context, 1, 0, &path.ah_attr.grh.dgid));
	for (path.qp_state = IBV_QPS_INIT; path.qp_state <= IBV_QPS_RTS; path.qp_state++)
		MUST(ibv_modify_qp(qp, &path, IBV_QP_STATE | masks[path.qp_state]));
}

const struct wire *wire(void)
{
	static char inbox[PAGE];

	if (current.sender)
		return &current;
	current.inbox = current.inbox ?: ibv_reg_mr(domain, inbox, sizeof(inbox), ACCESS);
	current.completions = ibv_create_cq(domain->context, 16, NULL, NULL, 0);
	MUST(!current.inbox || !current.completions);
	current.sender = create();
	current.receiver = create();
	join(current.sender, current.receiver);
	join(current.receiver, current.sender);
	return &current;
}

void await_completion(void)
{
	struct ibv_wc completion;

	for (int waited = 0; !ibv_poll_cq(current.completions, 1, &completion); waited++)
		MUST(waited > 30000 || usleep(1000));
	printf("%s\n", completion.status ? "failed" : "done");
	if (!completion.status)
		return;
	MUST(ibv_destroy_qp(current.sender) || ibv_destroy_qp(current.receiver) ||
	     ibv_destroy_cq(current.completions));
	current.sender = NULL;
}

struct ibv_send_wr write_to_inbox(struct ibv_sge *list, int count)
{
	return (struct ibv_send_wr){ .sg_list = list,
				     .num_sge = count,
				     .opcode = IBV_WR_RDMA_WRITE,
				     .send_flags = IBV_SEND_SIGNALED,
				     .wr.rdma = { (uintptr_t)wire()->inbox->addr,
						  wire()->inbox->rkey } };
}

void post(struct ibv_send_wr *request)
{
	struct ibv_send_wr *refused;

	MUST(ibv_post_send(wire()->sender, request, &refused));
	await_completion();
}

void transmit(const struct ibv_mr *region, const void *iova)
{
	struct ibv_sge range = { (uintptr_t)iova, 8, region->lkey };
	struct ibv_send_wr request = write_to_inbox(&range, 1);

	post(&request);
}
