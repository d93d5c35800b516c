// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "base/pci.h"
#include "peer.h"

int pp_peer_create(const struct pp_candidate *candidate, const struct pp_mover *mover,
		   const struct pp_witness *witness, struct peerprobe_peer **created)
{
	struct peerprobe_peer *peer = malloc(sizeof(*peer));
	int err;

	if (!peer)
		return pp_no_memory();
	*peer = (struct peerprobe_peer){
		.id = *candidate,
		.driver = pp_pci_driver(candidate->address.text),
		.chosen_because = "it was named",
		.mover = mover,
		.witness = witness,
		.iommu = pp_pci_iommu("", candidate->address.text),
		.lanes = 1,
		.session = -1,
	};
	err = mover->open(peer);
	if (!err && (!peer->limits.alignment || !peer->limits.largest_transfer))
		err = pp_fail(-EIO, "the mover of %s gave no limits; report this to peerprobe",
			      candidate->name);
	if (!err && witness && witness->open)
		err = witness->open(peer);
	if (err)
		peerprobe_peer_close(peer);
	else
		*created = peer;
	return err;
}

int pp_peer_need_staging(struct peerprobe_peer *peer)
{
	return peer->staging ? 0 : peer->mover->stage(peer, peer->lanes * PP_LANE_SIZE);
}

void pp_peer_spare_staging(struct peerprobe_peer *peer)
{
	if (peer->mover->unstage)
		peer->mover->unstage(peer);
}

void peerprobe_peer_close(struct peerprobe_peer *peer)
{
	if (!peer)
		return;
	peer->mover->close(peer);
	if (peer->witness && peer->witness->close)
		peer->witness->close(peer);
	free(peer);
}

const char *peerprobe_peer_name(const struct peerprobe_peer *peer)
{
	return peer->id.name;
}

const char *peerprobe_peer_engine(const struct peerprobe_peer *peer)
{
	return pp_engine_names[peer->mover->engine];
}
