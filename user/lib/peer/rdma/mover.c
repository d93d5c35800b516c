// SPDX-License-Identifier: MIT
/* The NIC registers the dma-buf, and moves bytes between that region and its staging area. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "nic.h"
#include "peer/import.h"
#include "peer/own_movers.h"

/* Several of these are in flight for one chunk, and each shows that the NIC is still at work. */
#define LARGEST_REQUEST MIB
#define BATCH 64

/* By the driver of the PCI function. Nothing tells user space how a NIC has attached. */
static const struct {
	const char *driver;
	enum peerprobe_attach attach;
} attach_modes[] = {
	{ "mlx5_core", PEERPROBE_ATTACH_DYNAMIC },
	{ "ice", PEERPROBE_ATTACH_PINNED }, /* irdma */
	{ "idpf", PEERPROBE_ATTACH_PINNED }, /* irdma */
	{ "bnxt_en", PEERPROBE_ATTACH_PINNED },
};

static int open_nic(struct peerprobe_peer *peer)
{
	struct pp_nic *nic = calloc(1, sizeof(*nic));

	if (!nic)
		return pp_no_memory();
	peer->mover_state = nic;
	peer->limits = (struct pp_limits){ 1, PP_LANE_SIZE };
	for (size_t i = 0; i < ARRAY_SIZE(attach_modes); i++)
		if (!strcmp(attach_modes[i].driver, peer->driver.text))
			peer->limits.own_attach = pp_known(attach_modes[i].attach);
	nic->name = peer->id.name;
	return pp_nic_open(nic, peer->driver.text);
}

/* More lanes only make it faster, so it takes as many as the memlock limit allows. */
static int stage(struct peerprobe_peer *peer, size_t size)
{
	struct pp_nic *nic = peer->mover_state;
	int err = pp_nic_stage(nic, size);

	while (err && peer->lanes > 1) {
		peer->lanes /= 2;
		err = pp_nic_stage(nic, peer->lanes * PP_LANE_SIZE);
	}
	if (!err)
		peer->staging = nic->staging->addr;
	return err;
}

static void unstage(struct peerprobe_peer *peer)
{
	pp_nic_unstage(peer->mover_state);
	peer->staging = NULL;
}

static void close_nic(struct peerprobe_peer *peer)
{
	if (peer->mover_state)
		pp_nic_close(peer->mover_state);
	free(peer->mover_state);
}

static int fail(struct peerprobe_import *import, enum peerprobe_stage stage, int err,
		const char *complaint)
{
	import->failed_stage = stage;
	import->complaint = complaint;
	return err;
}

/* A NIC that has gone refuses everything, which is no fault of the exporter or the route. */
static int fail_if_up(struct peerprobe_import *import, enum peerprobe_stage stage, int err,
		      const char *complaint)
{
	if (pp_nic_is_up(import->peer->mover_state))
		return fail(import, stage, err, complaint);
	import->peer->state = PP_PEER_DOWN;
	return fail(import, PEERPROBE_STAGE_NONE, -ENETDOWN, "its port has gone down");
}

static int bind_region(struct peerprobe_import *import, const struct pp_binding *binding)
{
	const struct pp_nic *nic = import->peer->mover_state;
	struct pp_region region = binding->region;
	int err;

	if (nic->device.max_mr_size && region.length > nic->device.max_mr_size)
		return fail(import, PEERPROBE_STAGE_NONE, -E2BIG,
			    "the region is longer than the NIC's max_mr_size");
	import->mover_state = pp_verbs.ibv_reg_dmabuf_mr(nic->loop.domain, region.offset,
							 region.length, region.iova, binding->fd,
							 import->read_only ?
								 IBV_ACCESS_REMOTE_READ :
								 PP_RDMA_ACCESS);
	if (import->mover_state)
		return 0;

	err = -errno ?: -EIO;
	if ((region.offset - region.iova) % sysconf(_SC_PAGESIZE))
		return fail(import, PEERPROBE_STAGE_ALIGNMENT, err,
			    "the iova and the offset lie differently within their pages");
	if (err == -EOPNOTSUPP)
		return fail_if_up(import, PEERPROBE_STAGE_ATTACH, err,
				  "the exporter refused to let the NIC attach");
	/* One errno stands for the pin and the map. */
	return fail_if_up(import, PEERPROBE_STAGE_MAP, err, "ibv_reg_dmabuf_mr() failed");
}

static void unbind(struct peerprobe_import *import)
{
	if (import->mover_state)
		pp_verbs.ibv_dereg_mr(import->mover_state);
	import->mover_state = NULL;
}

static struct pp_loop_request request_for(const struct peerprobe_import *import, bool write,
					  struct peerprobe_range range)
{
	const struct pp_nic *nic = import->peer->mover_state;
	const struct ibv_mr *dmabuf = import->mover_state, *staging = nic->staging;
	const struct pp_region *region = &import->binding.region;
	uint64_t in_dmabuf = region->iova + (range.offset - region->offset);
	uint64_t in_staging = (uintptr_t)staging->addr + range.staging_offset;

	if (region->local_key)
		return (struct pp_loop_request){ write ? IBV_WR_RDMA_READ : IBV_WR_RDMA_WRITE,
						 { in_dmabuf, range.length, dmabuf->lkey },
						 in_staging,
						 staging->rkey };
	return (struct pp_loop_request){ write ? IBV_WR_RDMA_WRITE : IBV_WR_RDMA_READ,
					 { in_staging, range.length, staging->lkey },
					 in_dmabuf,
					 dmabuf->rkey };
}

struct batch {
	size_t count;
	struct pp_loop_request requests[BATCH];
	uint64_t offsets[BATCH];
};

static int submit(struct peerprobe_import *import, struct batch *batch)
{
	struct pp_nic *nic = import->peer->mover_state;
	struct ibv_wc failure;
	int err = pp_loop_run(&nic->loop, batch->requests, batch->count, &failure);

	batch->count = 0;
	if (!err)
		return 0;
	import->failed_offset = batch->offsets[failure.wr_id];
	if (err == -ETIMEDOUT) {
		import->peer->state = PP_PEER_HUNG;
		return fail_if_up(import, PEERPROBE_STAGE_COPY, err,
				  "the NIC never completed the request");
	}
	return fail_if_up(import, PEERPROBE_STAGE_COPY, err,
			  failure.status ? pp_verbs.ibv_wc_status_str(failure.status) :
					   "the NIC would not take the request");
}

static int transfer(struct peerprobe_import *import, bool write,
		    const struct peerprobe_range *ranges, size_t count)
{
	const struct pp_nic *nic = import->peer->mover_state;
	uint64_t most = pp_min(nic->port.max_msg_sz ?: LARGEST_REQUEST, LARGEST_REQUEST);
	struct batch batch = {};
	int err = 0;

	for (const struct peerprobe_range *range = ranges; range < ranges + count; range++) {
		for (uint64_t done = 0; !err && done < range->length; done += most) {
			struct peerprobe_range part = { range->offset + done,
							range->staging_offset + done,
							pp_min(range->length - done, most) };

			batch.offsets[batch.count] = part.offset;
			batch.requests[batch.count++] = request_for(import, write, part);
			if (batch.count == BATCH)
				err = submit(import, &batch);
		}
	}
	return err ?: submit(import, &batch);
}

/* A completion goes to host memory, and may overtake the data. A read of the region cannot. */
static int flush(struct peerprobe_import *import, const struct peerprobe_range *written)
{
	return transfer(import, false, written, 1);
}

const struct pp_mover pp_rdma_mover = {
	.engine = PP_ENGINE_RDMA,
	.peer_types = 1U << PP_PEER_NIC,
	.attaches_itself = true,
	.open = open_nic,
	.stage = stage,
	.unstage = unstage,
	.close = close_nic,
	.bind = bind_region,
	.transfer = transfer,
	.flush = flush,
	.unbind = unbind,
};
