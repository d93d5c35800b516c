// SPDX-License-Identifier: GPL-2.0
/*
 * Copy through a dmaengine channel, with several descriptors in flight.
 * Completion is known by callback only: DSA's cookies say nothing.
 */
#include <linux/dma-mapping.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/wait.h>

#include "copy.h"
#include "quarantine.h"

#define MAX_IN_FLIGHT 16
/* How long a killed process still waits for a healthy engine. */
#define KILL_GRACE HZ

struct job;

struct slot {
	struct job *job;
	u64 offset;
};

struct job {
	wait_queue_head_t wait; /* its lock protects the rest */
	struct slot slots[MAX_IN_FLIGHT];
	unsigned int depth; /* how many of them may be used */
	unsigned long busy; /* one bit for each slot */
	u64 failed_offset; /* the lowest; U64_MAX if none */
	struct pp_quarantine *quarantine; /* set once the submitter has given up */
};

static void slot_finish(struct slot *slot, bool failed)
{
	struct pp_quarantine *ended = NULL;
	struct job *job = slot->job;
	unsigned long flags;

	spin_lock_irqsave(&job->wait.lock, flags);
	if (failed)
		job->failed_offset = min(job->failed_offset, slot->offset);
	WRITE_ONCE(job->busy, job->busy & ~BIT(slot - job->slots));
	if (!job->busy)
		ended = job->quarantine;
	wake_up_locked(&job->wait);
	spin_unlock_irqrestore(&job->wait.lock, flags);

	if (ended)
		pp_quarantine_end(ended);
}

/* Not by the residue, which DSA's driver leaves uninitialised. A short copy shows in the bytes. */
static void descriptor_done(void *slot, const struct dmaengine_result *result)
{
	slot_finish(slot, result && result->result != DMA_TRANS_NOERROR);
}

static struct slot *slot_take(struct job *job, u64 offset)
{
	struct slot *slot = NULL;
	unsigned long index;

	spin_lock_irq(&job->wait.lock);
	index = ffz(job->busy);
	if (index < job->depth) {
		job->busy |= BIT(index);
		slot = &job->slots[index];
		*slot = (struct slot){ job, offset };
	}
	spin_unlock_irq(&job->wait.lock);
	return slot;
}

/*
 * While its ring is full, DSA's driver sleeps here until there is room or a signal, and so for ever
 * on a hung engine. dmaengine has no flag against that. TIF_NOTIFY_SIGNAL forbids interruptible
 * sleeps without delivering anything, and the return to user space clears it.
 */
static struct dma_async_tx_descriptor *try_prepare(struct dma_chan *chan, dma_addr_t destination,
						   dma_addr_t source, size_t length)
{
	set_thread_flag(TIF_NOTIFY_SIGNAL);
	return dmaengine_prep_dma_memcpy(chan, destination, source, length,
					 DMA_PREP_INTERRUPT | DMA_CTRL_ACK);
}

/* Returns false if there is no room, here or in the engine's ring. */
static bool try_submit(struct job *job, struct pp_batch *batch, const struct pp_piece *piece)
{
	dma_addr_t staged = piece->chunk->dma_address + piece->chunk_offset;
	dma_addr_t buffer = piece->run->dma_address + piece->run_offset;
	struct slot *slot = slot_take(job, piece->offset);
	struct dma_async_tx_descriptor *descriptor;

	if (!slot)
		return false;

	/* Some drivers hold a spinlock from here until the descriptor is submitted. */
	descriptor = try_prepare(batch->import->peer->chan, batch->write ? buffer : staged,
				 batch->write ? staged : buffer, piece->length);
	if (!descriptor) {
		slot_finish(slot, false);
		return false;
	}
	descriptor->callback_result = descriptor_done;
	descriptor->callback_param = slot;
	if (dma_submit_error(dmaengine_submit(descriptor)))
		slot_finish(slot, true);
	return true;
}

/* Wait until one of the slots in @busy finishes. */
static int wait_for_progress(struct job *job, struct pp_import *import, unsigned long busy)
{
	long left;

	dma_async_issue_pending(import->peer->chan);
	left = wait_event_killable_timeout(job->wait, READ_ONCE(job->busy) != busy,
					   import->timeout);
	if (left < 0)
		left = wait_event_timeout(job->wait, READ_ONCE(job->busy) != busy, KILL_GRACE);
	return left ? 0 : -ETIMEDOUT;
}

static int submit(struct job *job, struct pp_batch *batch, const struct pp_piece *piece)
{
	unsigned long give_up = jiffies + batch->import->timeout;

	for (;;) {
		unsigned long busy = READ_ONCE(job->busy);
		int err = 0;

		if (pp_batch_is_interrupted(batch))
			return -ERESTARTSYS;
		if (READ_ONCE(batch->import->peer->revoked))
			return -ENODEV;
		if (try_submit(job, batch, piece))
			return 0;

		if (busy) {
			err = wait_for_progress(job, batch->import, busy);
		} else if (time_before(jiffies, give_up)) {
			/* Another session has filled the ring. */
			schedule_timeout_killable(1);
		} else {
			batch->failed_offset = piece->offset;
			err = -EIO;
		}
		if (err)
			return err;
	}
}

static int drain(struct job *job, struct pp_import *import)
{
	unsigned long busy;
	int err = 0;

	while (!err && (busy = READ_ONCE(job->busy)))
		err = wait_for_progress(job, import, busy);
	return err;
}

/* Hands over @job and @quarantine. */
static void give_up(struct job *job, struct pp_batch *batch, struct pp_quarantine *quarantine)
{
	unsigned long busy, index;

	pp_quarantine_begin(quarantine, batch->staging, job);

	spin_lock_irq(&job->wait.lock);
	busy = job->busy;
	job->quarantine = quarantine;
	batch->failed_offset = busy ? U64_MAX : batch->ranges[0].offset;
	for_each_set_bit(index, &busy, MAX_IN_FLIGHT)
		batch->failed_offset = min(batch->failed_offset, job->slots[index].offset);
	spin_unlock_irq(&job->wait.lock);

	if (!busy)
		pp_quarantine_end(quarantine);
}

static void sync_for_device(struct pp_batch *batch, const struct pp_piece *piece)
{
	dma_sync_single_range_for_device(batch->import->peer->dev, piece->chunk->dma_address,
					 piece->chunk_offset, piece->length, DMA_BIDIRECTIONAL);
}

static void sync_for_cpu(struct pp_batch *batch, u64 pieces)
{
	struct pp_piece piece = {};

	while (pieces-- && pp_batch_next(batch, &piece)) {
		dma_sync_single_range_for_cpu(batch->import->peer->dev, piece.chunk->dma_address,
					      piece.chunk_offset, piece.length, DMA_BIDIRECTIONAL);
		cond_resched();
	}
}

static int copy(struct pp_batch *batch)
{
	struct pp_quarantine *quarantine = pp_quarantine_prepare(batch->import);
	struct job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	struct pp_piece piece = {};
	u64 pieces = 0;
	int err = 0;

	if (!quarantine || !job) {
		err = -ENOMEM;
		goto out_free;
	}
	init_waitqueue_head(&job->wait);
	job->depth = batch->import->peer->one_at_a_time ? 1 : MAX_IN_FLIGHT;
	job->failed_offset = U64_MAX;

	while (!err && READ_ONCE(job->failed_offset) == U64_MAX && pp_batch_next(batch, &piece)) {
		sync_for_device(batch, &piece);
		pieces++;
		err = submit(job, batch, &piece);
		cond_resched();
	}
	if (err == -ETIMEDOUT || drain(job, batch->import)) {
		give_up(job, batch, quarantine);
		return -ETIMEDOUT;
	}

	/* Taking the lock also waits for the last callback to let go of the job. */
	spin_lock_irq(&job->wait.lock);
	if (job->failed_offset != U64_MAX) {
		batch->failed_offset = job->failed_offset;
		err = -EIO;
	}
	spin_unlock_irq(&job->wait.lock);
	sync_for_cpu(batch, pieces);

out_free:
	pp_quarantine_cancel(quarantine);
	kfree(job);
	return err;
}

/**
 * pp_copy_dma() - copy a batch with the peer's channel
 * @batch: Checked to lie in RAM and VRAM, and to suit the engine.
 *
 * The engine has finished when this returns, unless the error is -ETIMEDOUT.
 *
 * Return: 0, -EIO, -ETIMEDOUT, -ENODEV, -EBUSY, -ENOMEM or -ERESTARTSYS.
 */
int pp_copy_dma(struct pp_batch *batch)
{
	struct pp_peer *peer = batch->import->peer;
	int err;

	if (!peer->one_at_a_time)
		down_read(&peer->chan_lock);
	else if (down_write_killable(&peer->chan_lock))
		return -ERESTARTSYS;

	if (!peer->chan)
		err = -ENODEV;
	else if (atomic_read(&peer->quarantined))
		err = -EBUSY;
	else
		err = copy(batch);

	if (peer->one_at_a_time)
		up_write(&peer->chan_lock);
	else
		up_read(&peer->chan_lock);
	return err;
}
