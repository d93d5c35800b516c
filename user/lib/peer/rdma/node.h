/* SPDX-License-Identifier: MIT */
#ifndef PP_RDMA_NODE_H
#define PP_RDMA_NODE_H

/* 0 if this user may open the NIC's device node. Otherwise -EOPNOTSUPP with a message. */
int pp_rdma_need_node(const char *name);

#endif
