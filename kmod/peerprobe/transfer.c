// SPDX-License-Identifier: GPL-2.0
/* Decide whether a transfer is safe. Nothing is copied until all of it is known to be. */
#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include "copy.h"
#include "transfer.h"

/* Requests are repeated from the start, so a periodic signal must not stop them all. */
#define MAX_INTERRUPTIONS 8

static bool fits(u64 offset, u64 length, u64 size)
{
	return length <= size && offset <= size - length;
}

static int check_ranges(const struct pp_batch *batch)
{
	for (u32 i = 0; i < batch->count; i++) {
		const struct peerprobe_range *range = &batch->ranges[i];

		if (!range->length)
			return -EINVAL;
		if (!fits(range->offset, range->length, batch->import->dmabuf->size) ||
		    !fits(range->staging_offset, range->length, batch->staging->length))
			return -ERANGE;
	}
	return 0;
}

/* Only ranges that overlap in the staging area can add up to more than it holds. */
static bool is_oversized(const struct pp_batch *batch)
{
	u64 total = 0;

	for (u32 i = 0; i < batch->count; i++)
		total += batch->ranges[i].length;
	return total > batch->staging->length;
}

/* A stray read can hit registers, and I/OAT answers a bus error with BUG(). */
static int check_piece(struct pp_peer *peer, const struct pp_piece *piece, bool dma, u32 *stage)
{
	const struct peerprobe_run *run = piece->run;
	u64 address;

	*stage = PEERPROBE_STAGE_TABLE;
	if (!run)
		return -ENODATA;
	if (run->place != PEERPROBE_PLACE_RAM && run->place != PEERPROBE_PLACE_VRAM)
		return -EADDRNOTAVAIL;

	address = run->dma_address + piece->run_offset;
	if (dma && address + piece->length - 1 > dma_get_mask(peer->dev))
		return -EADDRNOTAVAIL;

	*stage = PEERPROBE_STAGE_ALIGNMENT;
	if (dma && !IS_ALIGNED(address | piece->chunk_offset | piece->length, peer->alignment))
		return -EINVAL;

	*stage = PEERPROBE_STAGE_NONE;
	return 0;
}

static int check_pieces(struct pp_batch *batch, bool dma, u32 *stage)
{
	struct pp_piece piece = {};

	while (pp_batch_next(batch, &piece)) {
		int err = check_piece(batch->import->peer, &piece, dma, stage);

		if (err) {
			batch->failed_offset = piece.offset;
			return err;
		}
		if (pp_batch_is_interrupted(batch))
			return -ERESTARTSYS;
		cond_resched();
	}
	return 0;
}

static int transfer_locked(struct pp_batch *batch, bool dma, u32 *stage)
{
	struct pp_import *import = batch->import;
	bool interruptible = import->interruptions < MAX_INTERRUPTIONS;
	int err;

	batch->interruptible = interruptible && is_oversized(batch);
	if (atomic_read(&import->peer->quarantined))
		return -EBUSY;
	if (batch->write && import->read_generation != import->generation)
		return -ESTALE;

	err = check_pieces(batch, dma, stage);
	if (err)
		return err;
	err = pp_import_wait(import, dma_resv_usage_rw(batch->write), interruptible, stage);
	if (err)
		return err;

	err = dma ? pp_copy_dma(batch) : pp_copy_cpu(batch);
	if (err == -EIO || err == -ETIMEDOUT)
		*stage = PEERPROBE_STAGE_COPY;
	if (!err && !batch->write)
		import->read_generation = import->generation;
	return err;
}

static int transfer(struct pp_batch *batch, struct peerprobe_ioc_transfer *request)
{
	bool dma = !(request->flags & PEERPROBE_TRANSFER_CPU);
	struct pp_import *import = batch->import;
	int err = check_ranges(batch);

	if (err)
		return err;
	if (dma && !import->peer->chan_dev)
		return -ENXIO;
	if (batch->write && !pp_import_is_writable(import))
		return -EROFS;
	if (batch->write && !request->generation)
		return -ESTALE;

	err = pp_import_lock_mapped(import, request->generation, &request->out_stage);
	if (err)
		return err;
	request->out_generation = import->generation;
	err = transfer_locked(batch, dma, &request->out_stage);
	import->interruptions = err == -ERESTARTSYS ? import->interruptions + 1 : 0;
	pp_import_unlock(import);

	request->out_failed_offset = batch->failed_offset;
	return err;
}

/**
 * pp_transfer() - carry out PEERPROBE_READ or PEERPROBE_WRITE
 * @import: Not locked.
 * @staging: Mapped for the same peer.
 * @request: Its flags and count are checked by the caller.
 * @write: To the dma-buf.
 *
 * Return: 0, or an error as &struct peerprobe_ioc_transfer documents.
 */
int pp_transfer(struct pp_import *import, struct pp_staging *staging,
		struct peerprobe_ioc_transfer *request, bool write)
{
	struct pp_batch batch = {
		.import = import,
		.staging = staging,
		.count = request->count,
		.write = write,
	};
	int err;

	batch.ranges = vmemdup_user(u64_to_user_ptr(request->ranges),
				    array_size(request->count, sizeof(*batch.ranges)));
	if (IS_ERR(batch.ranges))
		return PTR_ERR(batch.ranges);
	err = transfer(&batch, request);
	kvfree(batch.ranges);
	return err;
}
