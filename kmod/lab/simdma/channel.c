// SPDX-License-Identifier: GPL-2.0
/*
 * The dmaengine side. It is as awkward as Intel DSA on purpose: the ring is
 * finite and preparing sleeps while it is full, copies finish out of order, the
 * residue is junk, there is no terminate operation, and a channel can be freed
 * while a client holds it.
 */
#include <linux/interrupt.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "simdma.h"

#define JUNK_RESIDUE 0xfefefefe

struct simdma_channel {
	struct dma_chan chan;
	struct simdma_slot *ring;
};

static struct simdma *to_simdma(struct dma_chan *chan)
{
	return container_of(chan->device, struct simdma, dma);
}

static struct simdma_slot *ring_of(struct dma_chan *chan)
{
	return container_of(chan, struct simdma_channel, chan)->ring;
}

static void start_issued(struct simdma *simdma)
{
	lockdep_assert_held(&simdma->lock);

	for (int i = 0; i < SIMDMA_SLOTS && !simdma->stalled; i++) {
		struct simdma_slot *slot = &simdma->slots[i];

		if (slot->state != SIMDMA_ISSUED)
			continue;
		slot->state = SIMDMA_READING;
		simdma_nvme_submit(&simdma->nvme, i, true, slot->source, slot->length);
	}
}

/* Drops the lock for the callback, which may prepare the next descriptor. */
static void finish(struct simdma *simdma, struct simdma_slot *slot, enum dmaengine_tx_result code)
{
	struct dmaengine_result result = { .result = code, .residue = JUNK_RESIDUE };
	struct dma_async_tx_descriptor tx = slot->tx;

	slot->state = SIMDMA_FREE;
	wake_up(&simdma->room);
	spin_unlock_bh(&simdma->lock);
	if (tx.callback_result)
		tx.callback_result(tx.callback_param, &result);
	else if (tx.callback)
		tx.callback(tx.callback_param);
	spin_lock_bh(&simdma->lock);
}

irqreturn_t simdma_interrupt(int irq, void *data)
{
	struct simdma *simdma = data;
	bool failed;
	u16 index;

	spin_lock_bh(&simdma->lock);
	while (simdma_nvme_reap(&simdma->nvme, &index, &failed)) {
		struct simdma_slot *slot = &simdma->slots[index];

		if (slot->state == SIMDMA_WRITING) {
			finish(simdma, slot, failed ? DMA_TRANS_WRITE_FAILED : DMA_TRANS_NOERROR);
		} else if (failed) {
			finish(simdma, slot, DMA_TRANS_READ_FAILED);
		} else if (slot->doom) {
			finish(simdma, slot, slot->doom);
		} else {
			slot->state = SIMDMA_WRITING;
			simdma_nvme_submit(&simdma->nvme, index, false, slot->destination,
					   slot->length);
		}
	}
	spin_unlock_bh(&simdma->lock);
	return IRQ_HANDLED;
}

static dma_cookie_t simdma_submit(struct dma_async_tx_descriptor *tx)
{
	struct simdma_slot *slot = container_of(tx, struct simdma_slot, tx);
	struct simdma *simdma = to_simdma(tx->chan);
	dma_cookie_t cookie = -EIO;

	spin_lock_bh(&simdma->lock);
	if (simdma->refusals) {
		simdma->refusals--;
		slot->state = SIMDMA_FREE;
		wake_up(&simdma->room);
	} else {
		cookie = tx->chan->cookie % INT_MAX + 1;
		tx->chan->cookie = cookie;
		tx->cookie = cookie;
		slot->state = SIMDMA_SUBMITTED;
	}
	spin_unlock_bh(&simdma->lock);
	return cookie;
}

static void simdma_issue_pending(struct dma_chan *chan)
{
	struct simdma *simdma = to_simdma(chan);
	int taken = 0, issued = 0;

	spin_lock_bh(&simdma->lock);
	for (int i = 0; i < SIMDMA_RING_SIZE; i++) {
		taken += ring_of(chan)[i].state != SIMDMA_FREE;
		if (ring_of(chan)[i].state == SIMDMA_SUBMITTED) {
			ring_of(chan)[i].state = SIMDMA_ISSUED;
			issued++;
		}
	}
	if (simdma->acts_as_ae4dma && (taken != 1 || issued != 1))
		for (int i = 0; i < SIMDMA_RING_SIZE; i++)
			ring_of(chan)[i].doom = DMA_TRANS_ABORTED;
	start_issued(simdma);
	spin_unlock_bh(&simdma->lock);
}

static struct simdma_slot *find_free_slot(struct dma_chan *chan)
{
	for (int i = 0; i < SIMDMA_RING_SIZE; i++)
		if (READ_ONCE(ring_of(chan)[i].state) == SIMDMA_FREE)
			return &ring_of(chan)[i];
	return NULL;
}

/* As in DSA's driver, only a signal ends the wait for a ring that stays full. */
static struct simdma_slot *await_free_slot(struct simdma *simdma, struct dma_chan *chan)
{
	struct simdma_slot *slot;

	while (!(slot = find_free_slot(chan)) && !signal_pending(current)) {
		spin_unlock_bh(&simdma->lock);
		/* DSA would have started them when they were submitted. */
		simdma_issue_pending(chan);
		wait_event_interruptible(simdma->room, find_free_slot(chan));
		spin_lock_bh(&simdma->lock);
	}
	return slot;
}

static struct dma_async_tx_descriptor *simdma_prepare(struct dma_chan *chan, dma_addr_t destination,
						      dma_addr_t source, size_t length,
						      unsigned long flags)
{
	struct simdma *simdma = to_simdma(chan);
	struct simdma_slot *slot;

	if (!length || length > SIMDMA_MAX_COPY ||
	    !is_dma_copy_aligned(chan->device, source, destination, length)) {
		dev_err(chan->device->dev, "cannot copy %zu bytes from %pad to %pad\n", length,
			&source, &destination);
		return NULL;
	}

	spin_lock_bh(&simdma->lock);
	slot = await_free_slot(simdma, chan);
	if (slot) {
		*slot = (struct simdma_slot){
			.tx = { .flags = flags, .tx_submit = simdma_submit },
			.state = SIMDMA_PREPARED,
			.source = source,
			.destination = destination,
			.length = length,
		};
		slot->doom = simdma_fault_route(simdma, slot);
		slot->length = simdma_fault_length(simdma, slot);
		dma_async_tx_descriptor_init(&slot->tx, chan);
	}
	spin_unlock_bh(&simdma->lock);
	return slot ? &slot->tx : NULL;
}

static enum dma_status simdma_status(struct dma_chan *chan, dma_cookie_t cookie,
				     struct dma_tx_state *state)
{
	return DMA_OUT_OF_ORDER;
}

static int simdma_take_channel(struct dma_chan *chan)
{
	simdma_fault_segment_limit(to_simdma(chan));
	return SIMDMA_RING_SIZE;
}

void simdma_init_operations(struct simdma *simdma)
{
	struct dma_device *dma = &simdma->dma;

	INIT_LIST_HEAD(&dma->channels);
	dma_cap_set(DMA_MEMCPY, dma->cap_mask);
	dma_cap_set(DMA_PRIVATE, dma->cap_mask);
	dma_cap_set(DMA_COMPLETION_NO_ORDER, dma->cap_mask);
	dma->device_alloc_chan_resources = simdma_take_channel;
	dma->device_prep_dma_memcpy = simdma_prepare;
	dma->device_issue_pending = simdma_issue_pending;
	dma->device_tx_status = simdma_status;
}

/* While stalled, the engine starts nothing new. */
void simdma_set_stalled(struct simdma *simdma, bool stalled)
{
	spin_lock_bh(&simdma->lock);
	simdma->stalled = stalled;
	start_issued(simdma);
	spin_unlock_bh(&simdma->lock);
}

static int add_channel(struct simdma *simdma, unsigned int index)
{
	struct simdma_channel *channel = kzalloc(sizeof(*channel), GFP_KERNEL);
	int err;

	if (!channel)
		return -ENOMEM;
	channel->ring = &simdma->slots[index * SIMDMA_RING_SIZE];
	channel->chan.device = &simdma->dma;
	err = dma_async_device_channel_register(&simdma->dma, &channel->chan, NULL);
	if (err) {
		kfree(channel);
		return err;
	}
	list_add_tail(&channel->chan.device_node, &simdma->dma.channels);
	simdma->channels[index] = channel;
	return 0;
}

/* Copies that have not started are aborted, after the channel has gone. */
static void remove_channel(struct simdma *simdma, unsigned int index)
{
	struct simdma_channel *channel = simdma->channels[index];
	struct simdma_slot *ring = channel->ring;

	dma_async_device_channel_unregister(&simdma->dma, &channel->chan);
	list_del(&channel->chan.device_node);
	kfree(channel);
	simdma->channels[index] = NULL;

	spin_lock_bh(&simdma->lock);
	for (int i = 0; i < SIMDMA_RING_SIZE; i++)
		if (ring[i].state != SIMDMA_FREE && ring[i].state < SIMDMA_READING)
			finish(simdma, &ring[i], DMA_TRANS_ABORTED);
	spin_unlock_bh(&simdma->lock);
}

int simdma_set_channels(struct simdma *simdma, unsigned int count)
{
	int err = 0;

	mutex_lock(&simdma->channels_lock);
	for (unsigned int i = 0; i < SIMDMA_CHANNELS && !err; i++) {
		if (i < count && !simdma->channels[i])
			err = add_channel(simdma, i);
		else if (i >= count && simdma->channels[i])
			remove_channel(simdma, i);
	}
	mutex_unlock(&simdma->channels_lock);
	return err;
}
