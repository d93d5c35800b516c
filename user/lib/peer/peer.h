/* SPDX-License-Identifier: MIT */
/* An open peer: a device, the mover that drives it, and the witness of its transfers. */
#ifndef PP_PEER_H
#define PP_PEER_H

#include "base/parse.h"
#include "witness.h"

/* The most that one range of a transfer holds. */
#define PP_CHUNK (4 * MIB)
/* A chunk, and a page on either side for alignment and guard bytes. */
#define PP_LANE_SIZE (PP_CHUNK + 2 * PP_PAGE)

/* A device that could be a peer. */
struct pp_candidate {
	enum pp_peer_type type;
	char name[64];
	struct pp_text address;
	bool unlikely; /* it is the peer only if it is named */
	bool quarantined; /* a channel that the module refuses to use, since it hung */
};

/* What its requests have shown so far. */
enum pp_peer_state {
	PP_PEER_WORKING,
	PP_PEER_HUNG,
	PP_PEER_GONE,
	PP_PEER_DOWN, /* a NIC's port */
};

struct peerprobe_peer {
	struct pp_candidate id;
	struct pp_text driver;
	const char *chosen_because;
	enum pp_peer_state state;

	const struct pp_mover *mover;
	const struct pp_witness *witness; /* or NULL, and then no placement is known */
	void *mover_state;
	struct pp_limits limits;
	uint8_t *staging; /* NULL until pp_peer_need_staging() */
	unsigned int lanes; /* in the staging area; may be raised from 1 before it is made */

	/* The session with the module, or -1; and what the module said of the device. */
	int session;
	unsigned int kernel; /* PEERPROBE_KERNEL_* */
	enum peerprobe_iommu iommu;
	uint32_t max_segment;
	uint32_t channel_alignment;
};

/* For peerprobe_peer_close(). */
int pp_peer_create(const struct pp_candidate *candidate, const struct pp_mover *mover,
		   const struct pp_witness *witness, struct peerprobe_peer **peer);
int pp_peer_need_staging(struct peerprobe_peer *peer);
/* The peer must have no imports. */
void pp_peer_spare_staging(struct peerprobe_peer *peer);

static inline bool pp_peer_has_table(const struct peerprobe_peer *peer)
{
	return peer->witness && peer->witness->has_table;
}

/* How the mover attaches, as far as that is known, if the module is told @attach. */
static inline struct pp_optional pp_peer_attach_mode(const struct peerprobe_peer *peer,
						     enum peerprobe_attach attach)
{
	return peer->mover->attaches_itself ? peer->limits.own_attach : pp_known(attach);
}

#endif
