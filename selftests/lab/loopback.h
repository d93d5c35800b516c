/* SPDX-License-Identifier: GPL-2.0 */
/* Two connected queue pairs on the lab's NIC, through the real libibverbs and none of our code. */
#ifndef SELFTESTS_LOOPBACK_H
#define SELFTESTS_LOOPBACK_H

#include <dlfcn.h>

#include <infiniband/verbs.h>

#include "kselftest_harness.h"

#include "lib/program.h"

#define PORT 1
#define GID_LINK_LOCAL 0
#define GID_IPV4 1
#define ANY_ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)
#define HOST_SIZE 0x100000UL

/* Opened privately, which leaves a preloaded library the least to work with. */
#define VERBS_SYMBOL(name) dlsym(dlopen("libibverbs.so.1", RTLD_NOW | RTLD_LOCAL), name)
#define VERBS(name) ((typeof(name) *)VERBS_SYMBOL(#name))

struct loopback {
	struct __test_metadata *metadata;
	struct ibv_context *context;
	struct ibv_pd *pd;
	struct ibv_cq *cq;
	struct ibv_qp *qps[2];
	/* Ordinary memory, for the other end of each transfer. */
	uint8_t *host;
	struct ibv_mr *host_mr;
};

/* One end of a transfer. */
struct place {
	struct ibv_mr *mr;
	uint64_t address;
};

static inline struct ibv_context *open_nic(const char *name)
{
	struct ibv_device **devices = VERBS(ibv_get_device_list)(NULL);

	for (; devices && *devices; devices++)
		if (!strcmp((*devices)->name, name))
			return VERBS(ibv_open_device)(*devices);
	return NULL;
}

static inline void connect_pair(struct loopback *loop, int which, int gid_index)
{
	static const struct {
		enum ibv_qp_state state;
		int mask;
	} steps[] = {
		{ IBV_QPS_RESET, 0 },
		{ IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS },
		{ IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
				       IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER },
		{ IBV_QPS_RTS, IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
				       IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC },
	};
	struct __test_metadata *_metadata = loop->metadata;
	struct ibv_qp_attr attr = {
		.port_num = PORT,
		.qp_access_flags = ANY_ACCESS,
		.path_mtu = IBV_MTU_4096,
		.dest_qp_num = loop->qps[!which]->qp_num,
		.max_dest_rd_atomic = 1,
		.max_rd_atomic = 1,
		.timeout = 18,
		.retry_cnt = 7,
		.ah_attr = { .is_global = 1, .port_num = PORT },
	};

	attr.ah_attr.grh = (struct ibv_global_route){ .sgid_index = gid_index, .hop_limit = 1 };
	ASSERT_EQ(0, VERBS(ibv_query_gid)(loop->context, PORT, gid_index, &attr.ah_attr.grh.dgid));
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		attr.qp_state = steps[i].state;
		ASSERT_EQ(0, VERBS(ibv_modify_qp)(loop->qps[which], &attr,
						  IBV_QP_STATE | steps[i].mask));
	}
}

/* Also after an error. */
static inline void loopback_connect(struct loopback *loop, int gid_index)
{
	connect_pair(loop, 0, gid_index);
	connect_pair(loop, 1, gid_index);
}

/* The process's exit releases it all. */
static inline void loopback_open(struct __test_metadata *_metadata, struct loopback *loop)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC,
		.cap = { .max_send_wr = 1, .max_recv_wr = 1, .max_send_sge = 1, .max_recv_sge = 1 },
		.sq_sig_all = 1,
	};

	*loop = (struct loopback){ .metadata = _metadata, .context = open_nic("rxe0") };
	ASSERT_NE(NULL, loop->context);
	loop->pd = VERBS(ibv_alloc_pd)(loop->context);
	ASSERT_NE(NULL, loop->pd);
	loop->cq = VERBS(ibv_create_cq)(loop->context, 4, NULL, NULL, 0);
	ASSERT_NE(NULL, loop->cq);
	attr.send_cq = loop->cq;
	attr.recv_cq = loop->cq;
	for (int i = 0; i < 2; i++) {
		loop->qps[i] = VERBS(ibv_create_qp)(loop->pd, &attr);
		ASSERT_NE(NULL, loop->qps[i]);
	}
	loopback_connect(loop, GID_IPV4);

	loop->host = malloc(HOST_SIZE);
	loop->host_mr = VERBS(ibv_reg_mr)(loop->pd, loop->host, HOST_SIZE, ANY_ACCESS);
	ASSERT_NE(NULL, loop->host_mr);
}

static inline struct place in_host(const struct loopback *loop)
{
	return (struct place){ loop->host_mr, (uintptr_t)loop->host };
}

/* Returns the completion's status, or -ETIMEDOUT. */
static inline int transfer(struct loopback *loop, enum ibv_wr_opcode opcode, struct place local,
			   struct place remote, uint32_t length)
{
	struct ibv_sge sge = { local.address, length, local.mr->lkey };
	struct ibv_send_wr request = { .sg_list = &sge, .num_sge = 1, .opcode = opcode }, *refused;
	struct __test_metadata *_metadata = loop->metadata;
	struct ibv_wc completion;

	request.wr.rdma.remote_addr = remote.address;
	request.wr.rdma.rkey = remote.mr->rkey;
	ASSERT_EQ(0, ibv_post_send(loop->qps[0], &request, &refused));
	for (long long end = now_ms() + 20000; now_ms() < end; usleep(500))
		if (ibv_poll_cq(loop->cq, 1, &completion) == 1)
			return (int)completion.status;
	return -ETIMEDOUT;
}

#endif
