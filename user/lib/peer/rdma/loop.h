/* SPDX-License-Identifier: MIT */
/*
 * Two RC queue pairs on one port, connected to each other. One that is connected to itself would
 * move data too, but reports every remote error as a flush.
 */
#ifndef PP_RDMA_LOOP_H
#define PP_RDMA_LOOP_H

#include "verbs.h"

#define PP_RDMA_ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)
#define PP_RDMA_DEPTH 16

struct pp_loop {
	/* The caller's. */
	struct ibv_pd *domain;
	struct ibv_ah_attr address; /* the port's own */
	enum ibv_mtu mtu;
	uint16_t pkey_index;
	unsigned int depth; /* requests in flight, at most PP_RDMA_DEPTH */
	uint8_t reads; /* how many of them the NIC may work on at once, if they are reads */
	uint64_t patience_ns; /* for the next completion */

	/* NULL while disconnected. */
	struct ibv_cq *completions;
	struct ibv_qp *requester;
	struct ibv_qp *responder;
};

struct pp_loop_request {
	enum ibv_wr_opcode opcode; /* an RDMA read or write */
	struct ibv_sge local;
	uint64_t remote_address;
	uint32_t remote_key;
};

/* These return 0 or a negative errno, and set no message. After a failure it is disconnected. */
int pp_loop_connect(struct pp_loop *loop);
void pp_loop_disconnect(struct pp_loop *loop);

/**
 * pp_loop_run() - post requests, connecting first if need be, and wait for them all
 * @loop: The loop.
 * @requests: They take effect in this order.
 * @count: How many.
 * @failure: After -EIO, the first completion that failed. Its wr_id is the request's index, and
 *	after -ETIMEDOUT that of the one that never completed.
 *
 * Return: 0, -EIO, -ETIMEDOUT or an error of pp_loop_connect(). None is still running.
 */
int pp_loop_run(struct pp_loop *loop, const struct pp_loop_request *requests, size_t count,
		struct ibv_wc *failure);

#endif
