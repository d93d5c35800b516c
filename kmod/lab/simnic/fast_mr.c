// SPDX-License-Identifier: GPL-2.0
/*
 * A fast-registration MR becomes valid only by a work request, on a connected queue pair of its own
 * protection domain. This makes such a pair for the one request. It sends no packet.
 */

#include <linux/iopoll.h>

#include <rdma/ib_cache.h>

#include "simnic.h"

#define PORT 1
#define POLL_US 100
#define TIMEOUT_US (30 * USEC_PER_SEC)

static int connect_to_itself(struct ib_qp *qp)
{
	static const struct {
		enum ib_qp_state state;
		int mask;
	} steps[] = {
		{ IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | IB_QP_ACCESS_FLAGS },
		{ IB_QPS_RTR, IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
				      IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER },
		{ IB_QPS_RTS, IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_SQ_PSN |
				      IB_QP_MAX_QP_RD_ATOMIC },
	};
	struct ib_qp_attr attr = {
		.port_num = PORT,
		.path_mtu = IB_MTU_256,
		.dest_qp_num = qp->qp_num,
		.ah_attr.type = RDMA_AH_ATTR_TYPE_ROCE,
	};
	union ib_gid gid;
	int err;

	/* GID 0 comes from the MAC address, and stays while the port is down. */
	err = rdma_query_gid(qp->device, PORT, 0, &gid);
	if (err)
		return err;
	rdma_ah_set_port_num(&attr.ah_attr, PORT);
	rdma_ah_set_grh(&attr.ah_attr, &gid, 0, 0, 1, 0);

	for (size_t i = 0; !err && i < ARRAY_SIZE(steps); i++) {
		attr.qp_state = steps[i].state;
		err = ib_modify_qp(qp, &attr, IB_QP_STATE | steps[i].mask);
	}
	return err;
}

static int post_and_wait(struct ib_qp *qp, struct ib_mr *mr, int access)
{
	struct ib_reg_wr request = {
		.wr = { .opcode = IB_WR_REG_MR, .send_flags = IB_SEND_SIGNALED },
		.mr = mr,
		.key = mr->lkey,
		.access = access,
	};
	struct ib_wc completion;
	int count, err;

	err = ib_post_send(qp, &request.wr, NULL);
	if (!err)
		err = read_poll_timeout(ib_poll_cq, count, count, POLL_US, TIMEOUT_US, false,
					qp->send_cq, 1, &completion);
	if (err)
		return err;
	return count == 1 && completion.status == IB_WC_SUCCESS ? 0 : -EIO;
}

int simnic_fast_mr_validate(struct ib_pd *pd, struct ib_mr *mr, int access)
{
	struct ib_cq_init_attr cq_attr = { .cqe = 2 };
	struct ib_qp_init_attr qp_attr = {
		.qp_type = IB_QPT_RC,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
	};
	struct ib_cq *cq;
	struct ib_qp *qp;
	int err;

	cq = ib_create_cq(pd->device, NULL, NULL, NULL, &cq_attr);
	if (IS_ERR(cq))
		return PTR_ERR(cq);

	qp_attr.send_cq = cq;
	qp_attr.recv_cq = cq;
	qp = ib_create_qp(pd, &qp_attr);
	err = PTR_ERR_OR_ZERO(qp);
	if (!err) {
		err = connect_to_itself(qp) ?: post_and_wait(qp, mr, access);
		ib_destroy_qp(qp);
	}
	ib_destroy_cq(cq);
	return err;
}
