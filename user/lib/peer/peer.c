// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "module.h"
#include "base/pci.h"
#include "peer.h"

static int explain_refusal(const struct pp_candidate *candidate, int err)
{
	static const struct {
		int err;
		const char *why;
	} refusals[] = {
		{ -ENODEV, "it has gone, is in use by another driver, or cannot copy memory" },
		{ -ENXIO, "it has no driver, so its DMA set-up is unknown" },
		{ -EACCES, "its driver manages DMA itself, as vfio-pci does" },
		{ -ERANGE, "its DMA goes through bounce buffers" },
	};
	const char *why = strerror(-err);

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		if (refusals[i].err == err)
			why = refusals[i].why;
	return pp_fail(err, "%s cannot be the peer: %s; choose another", candidate->name, why);
}

int pp_peer_open_candidate(const struct pp_candidate *candidate, struct peerprobe_peer **opened)
{
	bool is_channel = candidate->type == PP_PEER_CHANNEL;
	struct peerprobe_ioc_peer request = {
		.size = sizeof(request),
		.type = is_channel ? PEERPROBE_PEER_CHANNEL : PEERPROBE_PEER_PCI,
	};
	struct peerprobe_peer *peer = calloc(1, sizeof(*peer));
	int err;

	if (!peer)
		return pp_no_memory();
	snprintf(request.name, sizeof(request.name), "%s",
		 is_channel ? candidate->name : candidate->address.text);

	peer->session = pp_module_open(&peer->kernel);
	if (peer->session < 0) {
		err = peer->session;
		free(peer);
		return err;
	}
	err = pp_module_call(peer->session, PEERPROBE_SET_PEER, &request);
	if (err) {
		peerprobe_peer_close(peer);
		return explain_refusal(candidate, err);
	}

	peer->id = *candidate;
	peer->driver = pp_pci_driver(candidate->address.text);
	peer->iommu = request.out_iommu;
	peer->max_segment = request.out_max_segment;
	peer->alignment = request.out_alignment;
	peer->dma = is_channel;
	peer->lanes = 1;
	peer->chosen_because = "it was named";
	*opened = peer;
	return 0;
}

int pp_peer_need_staging(struct peerprobe_peer *peer)
{
	uint64_t page = sysconf(_SC_PAGESIZE);
	struct peerprobe_ioc_staging request = {
		.size = sizeof(request),
		.length = (peer->lanes * PP_LANE_SIZE + page - 1) / page * page,
	};
	void *staging;
	int fd;

	if (peer->staging)
		return 0;
	fd = pp_module_call(peer->session, PEERPROBE_CREATE_STAGING, &request);
	if (fd < 0)
		return pp_fail(fd, "cannot make a staging area for %s: %s", peer->id.name,
			       strerror(-fd));
	staging = mmap(NULL, peer->lanes * PP_LANE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (staging == MAP_FAILED)
		return pp_no_memory();
	peer->staging = staging;
	return 0;
}

int pp_peer_distance(const struct peerprobe_peer *peer, const char *gpu)
{
	struct peerprobe_ioc_distance request = { .size = sizeof(request) };

	snprintf(request.gpu, sizeof(request.gpu), "%s", gpu ?: "");
	if (pp_module_call(peer->session, PEERPROBE_GET_DISTANCE, &request))
		return PP_UNREACHABLE;
	return request.out_distance;
}

void peerprobe_peer_close(struct peerprobe_peer *peer)
{
	if (!peer)
		return;
	if (peer->staging)
		munmap(peer->staging, peer->lanes * PP_LANE_SIZE);
	close(peer->session);
	free(peer);
}

const char *peerprobe_peer_name(const struct peerprobe_peer *peer)
{
	return peer->id.name;
}
