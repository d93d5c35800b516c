/* SPDX-License-Identifier: MIT */
/* How a port is addressed by itself. */
#ifndef PP_RDMA_ADDRESS_H
#define PP_RDMA_ADDRESS_H

#include "verbs.h"

#define PP_MAX_ADDRESSES 4

/* The addresses to try, the likeliest to work first. Returns how many. */
size_t pp_port_addresses(struct ibv_context *context, uint8_t number,
			 const struct ibv_port_attr *port,
			 struct ibv_ah_attr addresses[PP_MAX_ADDRESSES]);

/* The first partition that the port is a full member of: a limited one cannot talk to itself. */
uint16_t pp_port_pkey_index(struct ibv_context *context, uint8_t number,
			    const struct ibv_port_attr *port);

#endif
