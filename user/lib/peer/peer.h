/* SPDX-License-Identifier: MIT */
/* A session with the module: one peer and its staging area. */
#ifndef PP_PEER_H
#define PP_PEER_H

#include "base/parse.h"

/* The most that one transfer moves. */
#define PP_CHUNK (4 * MIB)
#define PP_UNREACHABLE (-1)

enum pp_peer_type {
	PP_PEER_CHANNEL,
	PP_PEER_NIC,
	PP_PEER_FUNCTION,
};

/* A device that could be a peer. */
struct pp_candidate {
	enum pp_peer_type type;
	char name[64];
	struct pp_text address;
};

struct peerprobe_peer {
	struct pp_candidate id;
	struct pp_text driver;
	int session;
	unsigned int kernel; /* PEERPROBE_KERNEL_* */
	enum peerprobe_iommu iommu;
	uint32_t max_segment;
	uint32_t alignment;
	bool dma; /* else the CPU moves the data */
	const char *chosen_because;
	uint8_t *staging; /* NULL until pp_peer_need_staging() */
	unsigned int lanes; /* in the staging area; may be raised from 1 before it is made */
};

/* A chunk, and a page on either side for alignment and guard bytes. */
#define PP_LANE_SIZE (PP_CHUNK + 2 * PP_PAGE)

int pp_peer_open_candidate(const struct pp_candidate *candidate, struct peerprobe_peer **peer);
int pp_peer_need_staging(struct peerprobe_peer *peer);

/* PP_UNREACHABLE if the kernel allows no route, or @gpu is no PCI address. */
int pp_peer_distance(const struct peerprobe_peer *peer, const char *gpu);

#endif
