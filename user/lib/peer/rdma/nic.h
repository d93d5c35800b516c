/* SPDX-License-Identifier: MIT */
/* An RDMA NIC that has shown that it takes dma-bufs, and moves data to itself. */
#ifndef PP_RDMA_NIC_H
#define PP_RDMA_NIC_H

#include "loop.h"

struct pp_nic {
	const char *name;
	struct ibv_context *context;
	struct ibv_device_attr device;
	struct ibv_port_attr port;
	struct pp_loop loop;
	struct ibv_mr *staging; /* or NULL */
};

/*
 * Start with the name and zeros, and call pp_nic_close() either way. -EOPNOTSUPP says that this NIC
 * cannot be a mover here, with the message "cause; remedy".
 */
int pp_nic_open(struct pp_nic *nic, const char *driver);
void pp_nic_close(struct pp_nic *nic);

/* Register @size bytes of new memory as the staging area. Fails as pp_nic_open() does. */
int pp_nic_stage(struct pp_nic *nic, size_t size);
void pp_nic_unstage(struct pp_nic *nic);

/* Is the port that the loop is on still up? */
bool pp_nic_is_up(const struct pp_nic *nic);

#endif
