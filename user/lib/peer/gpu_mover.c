// SPDX-License-Identifier: MIT
/* Another GPU imports the dma-buf through Level Zero, and its copy engine moves the bytes. */
#include <string.h>
#include <unistd.h>

#include "base/render_node.h"
#include "base/sysfs.h"
#include "import.h"
#include "level_zero/gpu.h"
#include "own_movers.h"

/* Intel's own i915 decides for each buffer. */
static struct pp_optional attach_mode_of(const struct peerprobe_peer *peer)
{
	int node = pp_render_node_open(peer->id.address.text);
	struct pp_text driver = pp_drm_driver(node);

	if (node >= 0)
		close(node);
	if (!strcmp(driver.text, "xe"))
		return pp_known(PEERPROBE_ATTACH_DYNAMIC);
	if (!strcmp(driver.text, "i915") && !pp_is_out_of_tree(driver.text))
		return pp_known(PEERPROBE_ATTACH_STATIC);
	return (struct pp_optional){};
}

static int open_gpu(struct peerprobe_peer *peer)
{
	struct peerprobe_gpu *gpu;

	if (peerprobe_gpu_open(peer->id.name, &gpu))
		return pp_fail(-EOPNOTSUPP, "%s cannot be a peer: %s", peer->id.name,
			       peerprobe_error());
	peer->mover_state = gpu;
	peer->limits = (struct pp_limits){ 1, PP_LANE_SIZE, .own_attach = attach_mode_of(peer) };
	return 0;
}

static int stage(struct peerprobe_peer *peer, size_t size)
{
	return peerprobe_alloc(peer->mover_state, PEERPROBE_MEMORY_HOST, 0, size,
			       (void **)&peer->staging);
}

/* A copy that never finished may still write to what it was given. */
static void free_unless_hung(struct peerprobe_gpu *gpu, void *memory)
{
	if (gpu && !gpu->hung)
		peerprobe_free(gpu, memory);
}

static void close_gpu(struct peerprobe_peer *peer)
{
	free_unless_hung(peer->mover_state, peer->staging);
	peerprobe_gpu_close(peer->mover_state);
}

/* The runtime maps all of a dma-buf, whatever the region. */
static int bind_whole(struct peerprobe_import *import, const struct pp_binding *binding)
{
	struct peerprobe_gpu *gpu = import->peer->mover_state;
	int err;

	if (!strcmp(binding->gpu, import->peer->id.address.text)) {
		import->failed_stage = PEERPROBE_STAGE_NONE;
		import->complaint = "it is this card's own memory; choose another peer";
		return -EINVAL;
	}
	err = peerprobe_alloc_from_fd(gpu, PEERPROBE_MEMORY_DEVICE, binding->fd,
				      &import->mover_state);
	if (err) {
		import->mover_state = NULL;
		import->failed_stage = PEERPROBE_STAGE_ATTACH;
		import->complaint = "Level Zero or the exporter refused the import";
		return err;
	}
	err = pp_gpu_make_resident(gpu, import->mover_state, import->size);
	if (err) {
		import->failed_stage = PEERPROBE_STAGE_MAP;
		import->complaint = "its driver could not map the import";
	}
	return err;
}

static void unbind(struct peerprobe_import *import)
{
	free_unless_hung(import->peer->mover_state, import->mover_state);
	import->mover_state = NULL;
}

static int transfer(struct peerprobe_import *import, bool write,
		    const struct peerprobe_range *ranges, size_t count)
{
	struct peerprobe_peer *peer = import->peer;
	struct pp_copy copies[PEERPROBE_MAX_RANGES];
	int err;

	for (size_t i = 0; i < count; i++) {
		uint8_t *imported = (uint8_t *)import->mover_state + ranges[i].offset;
		uint8_t *staged = peer->staging + ranges[i].staging_offset;

		copies[i] = (struct pp_copy){ write ? imported : staged, write ? staged : imported,
					      ranges[i].length };
	}
	err = pp_gpu_copy_all(peer->mover_state, copies, count);
	if (!err)
		return 0;
	if (err == -ETIMEDOUT)
		peer->state = PP_PEER_HUNG;
	import->failed_stage = PEERPROBE_STAGE_COPY;
	import->complaint = err == -ETIMEDOUT ? "its copy engine never finished" :
						"its copy engine reported an error";
	return err;
}

/* PCIe writes are posted, and a read on the same path pushes them home. */
static int flush(struct peerprobe_import *import, const struct peerprobe_range *written)
{
	return transfer(import, false, written, 1);
}

const struct pp_mover pp_gpu_mover = {
	.engine = PP_ENGINE_GPU,
	.peer_types = 1U << PP_PEER_GPU,
	.attaches_itself = true,
	.open = open_gpu,
	.stage = stage,
	.close = close_gpu,
	.bind = bind_whole,
	.transfer = transfer,
	.flush = flush,
	.unbind = unbind,
};

const struct peerprobe_gpu *pp_peer_gpu(const struct peerprobe_peer *peer)
{
	return peer->mover == &pp_gpu_mover ? peer->mover_state : NULL;
}
