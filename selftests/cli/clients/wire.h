/* SPDX-License-Identifier: GPL-2.0 */
/* Two queue pairs of the client's NIC that are connected to each other, and an inbox for them. */
#ifndef SELFTESTS_WIRE_H
#define SELFTESTS_WIRE_H

#include "client.h"

struct wire {
	struct ibv_qp *sender, *receiver;
	struct ibv_cq *completions;
	struct ibv_mr *inbox; /* of host memory */
};

/* Made at the first call, and anew after a request has failed. */
const struct wire *wire(void);

/* Wait for one completion, and print its status. */
void await_completion(void);

/* Have the NIC copy 8 bytes at @iova to the inbox. */
void transmit(const struct ibv_mr *region, const void *iova);
/* Post a signalled request, which may be a chain that only its last signals, and wait for it. */
void post(struct ibv_send_wr *request);
struct ibv_send_wr write_to_inbox(struct ibv_sge *list, int count);

#endif
