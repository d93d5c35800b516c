// SPDX-License-Identifier: MIT
#include <assert.h>
#include <endian.h>
#include <netinet/in.h>
#include <string.h>

#include "address.h"

#define HOP_LIMIT 64
#define FULL_MEMBER 0x8000

/* A port may list a link-local GID for RoCE v2 although its interface has no such address. */
enum rank {
	V2_IPV4,
	V2_IPV6,
	V1,
	V2_LINK_LOCAL,
	RANKS,
};

static_assert(RANKS == PP_MAX_ADDRESSES, "one address of each rank is tried");

static enum rank rank_of(const struct ibv_gid_entry *entry)
{
	struct in6_addr address;

	memcpy(&address, entry->gid.raw, sizeof(address));
	if (entry->gid_type != IBV_GID_TYPE_ROCE_V2)
		return V1;
	if (IN6_IS_ADDR_V4MAPPED(&address))
		return V2_IPV4;
	return IN6_IS_ADDR_LINKLOCAL(&address) ? V2_LINK_LOCAL : V2_IPV6;
}

size_t pp_port_addresses(struct ibv_context *context, uint8_t number,
			 const struct ibv_port_attr *port,
			 struct ibv_ah_attr addresses[PP_MAX_ADDRESSES])
{
	struct ibv_ah_attr by_lid = { .dlid = port->lid, .port_num = number }, ranked[RANKS] = {};
	size_t count = 0;

	if (port->link_layer != IBV_LINK_LAYER_ETHERNET && !(port->flags & IBV_QPF_GRH_REQUIRED)) {
		*addresses = by_lid;
		return 1;
	}
	/* Downwards, so that the first of each rank stays. An address has 8 bits for the index. */
	for (uint32_t index = pp_min(port->gid_tbl_len, UINT8_MAX + 1); index--;) {
		struct ibv_gid_entry entry;
		struct ibv_ah_attr *address;

		if (pp_verbs._ibv_query_gid_ex(context, number, index, &entry, 0, sizeof(entry)))
			continue;
		address = &ranked[rank_of(&entry)];
		*address = by_lid;
		address->is_global = true;
		address->grh = (struct ibv_global_route){ .dgid = entry.gid,
							  .sgid_index = index,
							  .hop_limit = HOP_LIMIT };
	}
	for (int rank = 0; rank < RANKS; rank++)
		if (ranked[rank].is_global)
			addresses[count++] = ranked[rank];
	return count;
}

uint16_t pp_port_pkey_index(struct ibv_context *context, uint8_t number,
			    const struct ibv_port_attr *port)
{
	for (uint16_t index = 0; index < port->pkey_tbl_len; index++) {
		uint16_t pkey;

		if (!pp_verbs.ibv_query_pkey(context, number, index, (void *)&pkey) &&
		    be16toh(pkey) > FULL_MEMBER)
			return index;
	}
	return 0;
}
