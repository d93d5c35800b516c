// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "module.h"
#include "session.h"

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

int pp_session_open(struct peerprobe_peer *peer)
{
	bool is_channel = peer->id.type == PP_PEER_CHANNEL;
	struct peerprobe_ioc_peer request = {
		.size = sizeof(request),
		.type = is_channel ? PEERPROBE_PEER_CHANNEL : PEERPROBE_PEER_PCI,
	};
	int err;

	if (peer->session >= 0)
		return 0;
	peer->session = pp_module_open(&peer->kernel);
	if (peer->session < 0)
		return peer->session;

	snprintf(request.name, sizeof(request.name), "%s",
		 is_channel ? peer->id.name : peer->id.address.text);
	err = pp_module_call(peer->session, PEERPROBE_SET_PEER, &request);
	if (err)
		return explain_refusal(&peer->id, err);
	peer->iommu = request.out_iommu;
	peer->max_segment = request.out_max_segment;
	peer->channel_alignment = request.out_alignment;
	return 0;
}

void pp_session_close(struct peerprobe_peer *peer)
{
	if (peer->session >= 0)
		close(peer->session);
	peer->session = -1;
}

/* These NICs pin a buffer and cannot give it back, so an exporter may refuse them for that. */
static unsigned int flags_of_driver(const char *driver, enum peerprobe_attach attach)
{
	bool irrevocable = !strcmp(driver, "efa") || !strcmp(driver, "bnxt_en");

	return irrevocable && attach == PEERPROBE_ATTACH_PINNED ? PEERPROBE_IMPORT_IRREVOCABLE : 0;
}

int pp_session_attach(struct peerprobe_import *import, const struct pp_binding *binding)
{
	struct peerprobe_ioc_import request = {
		.size = sizeof(request),
		.flags = binding->flags |
			 flags_of_driver(import->peer->driver.text, binding->attach),
		.fd = binding->fd,
		.attach = binding->attach,
	};
	int err;

	if (import->attachment)
		return 0;
	snprintf(request.gpu, sizeof(request.gpu), "%s", binding->gpu);
	err = pp_module_call(import->peer->session, PEERPROBE_IMPORT, &request);
	/* An older module does not know the flag. */
	if (err == -EOPNOTSUPP && !request.out_stage && request.flags != binding->flags) {
		request.flags = binding->flags;
		err = pp_module_call(import->peer->session, PEERPROBE_IMPORT, &request);
	}
	memcpy(import->exporter, request.out_exporter, sizeof(import->exporter));
	import->peer2peer = request.out_peer2peer;
	import->attach_ns = request.out_attach_ns;
	import->pin_ns = request.out_pin_ns;
	import->map_ns = request.out_map_ns;
	import->failed_stage = request.out_stage;
	if (!err)
		import->attachment = request.out_id;
	return err;
}

void pp_session_detach(struct peerprobe_import *import, struct pp_unmap_audit *audit)
{
	struct peerprobe_ioc_release request = {
		.size = sizeof(request),
		.flags = audit ? PEERPROBE_RELEASE_AUDIT : 0,
		.id = import->attachment,
	};

	if (import->attachment)
		pp_module_call(import->peer->session, PEERPROBE_RELEASE, &request);
	import->attachment = 0;
	if (audit)
		*audit = (struct pp_unmap_audit){ request.out_audited_pages,
						  request.out_leaked_pages,
						  request.out_leak_offset };
}

int pp_peer_distance(const struct peerprobe_peer *peer, const char *gpu)
{
	struct peerprobe_ioc_distance request = { .size = sizeof(request) };

	snprintf(request.gpu, sizeof(request.gpu), "%s", gpu ?: "");
	if (pp_module_call(peer->session, PEERPROBE_GET_DISTANCE, &request))
		return PP_UNREACHABLE;
	return request.out_distance;
}
