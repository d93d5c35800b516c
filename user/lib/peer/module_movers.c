// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/wording.h"
#include "module.h"
#include "module_movers.h"
#include "session.h"

void pp_module_switch_mover(struct peerprobe_peer *peer, const struct pp_mover *mover)
{
	peer->mover = mover;
	peer->limits = (struct pp_limits){
		.alignment = mover == &pp_dma_mover ? peer->channel_alignment : 1,
		/* The module splits ranges for the channel itself. */
		.largest_transfer = PP_LANE_SIZE,
		.attach_modes = PP_EVERY_ATTACH_MODE,
	};
}

static int open_peer(struct peerprobe_peer *peer)
{
	int err = pp_session_open(peer);

	pp_module_switch_mover(peer, peer->mover);
	return err;
}

static int stage(struct peerprobe_peer *peer, size_t size)
{
	struct peerprobe_ioc_staging request = {
		.size = sizeof(request),
		.length = pp_round_up(size, sysconf(_SC_PAGESIZE)),
	};
	int fd = pp_module_call(peer->session, PEERPROBE_CREATE_STAGING, &request);
	void *staging;

	if (fd < 0)
		return pp_fail(fd, "cannot make a staging area for %s: %s", peer->id.name,
			       pp_strerror(fd));
	staging = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	close(fd);
	if (staging == MAP_FAILED)
		return pp_no_memory();
	peer->staging = staging;
	return 0;
}

static void close_peer(struct peerprobe_peer *peer)
{
	if (peer->staging)
		munmap(peer->staging, peer->lanes * PP_LANE_SIZE);
	pp_session_close(peer);
}

static int transfer(struct peerprobe_import *import, bool write,
		    const struct peerprobe_range *ranges, size_t count)
{
	struct peerprobe_ioc_transfer request = {
		.size = sizeof(request),
		.flags = import->peer->mover == &pp_cpu_mover ? PEERPROBE_TRANSFER_CPU : 0,
		.id = import->attachment,
		.count = count,
		.ranges = (uintptr_t)ranges,
		.generation = import->generation,
	};
	int err = pp_module_call(import->peer->session, write ? PEERPROBE_WRITE : PEERPROBE_READ,
				 &request);

	import->failed_stage = request.out_stage;
	if (request.out_stage)
		import->failed_offset = request.out_failed_offset;
	return err;
}

/* PCIe writes are posted, and a read on the same path pushes them home. */
static int flush(struct peerprobe_import *import, const struct peerprobe_range *written)
{
	return transfer(import, false, written, 1);
}

static void unbind(struct peerprobe_import *import)
{
	pp_session_detach(import, NULL);
}

/* clang-format off */
#define MODULE_OPS                 \
	.notices_moves = true,     \
	.open = open_peer,         \
	.stage = stage,            \
	.close = close_peer,       \
	.bind = pp_session_attach, \
	.transfer = transfer,      \
	.flush = flush,            \
	.unbind = unbind
/* clang-format on */

const struct pp_mover pp_dma_mover = { PP_ENGINE_DMA, 1U << PP_PEER_CHANNEL, MODULE_OPS };
const struct pp_mover pp_cpu_mover = { PP_ENGINE_CPU, ~0U, MODULE_OPS };
