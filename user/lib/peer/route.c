// SPDX-License-Identifier: MIT
#include "base/linux_version.h"
#include "base/pci.h"
#include "base/sysfs.h"
#include "route.h"
#include "session.h"
#include "trial.h"

struct pp_route pp_route_between(const struct pp_gpu_info *gpu, struct peerprobe_peer *peer)
{
	bool unasked = peer->mover->attaches_itself && !pp_peer_has_table(peer);

	return (struct pp_route){
		.gpu = gpu,
		.peer = peer,
		.distance = pp_peer_distance(peer, gpu->address.text),
		.linux_version = pp_linux_version(),
		.out_of_tree = pp_is_out_of_tree(gpu->kernel_driver.text),
		.kernel = peer->kernel,
		.peer_name = peer->id.name,
		.share_switch = pp_pci_share_switch(gpu->address.text, peer->id.address.text),
		.iommu = peer->iommu,
		.attaches_itself = peer->mover->attaches_itself,
		.unasked = unasked,
		.trial = unasked ? pp_try_route(peer, gpu->address.text) : PP_NOT_TRIED,
	};
}
