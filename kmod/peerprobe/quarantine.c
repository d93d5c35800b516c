// SPDX-License-Identifier: GPL-2.0
/*
 * An engine that stops completing may still write later, and cannot be stopped:
 * I/OAT has no terminate operation, PTDMA's only forgets the descriptors, and
 * DSA's leaves the queue without its interrupt. So all that the transfer could
 * touch is kept until the engine answers or its driver is gone. A fence keeps
 * the exporter from reusing the buffer's memory meanwhile.
 */
#include <linux/dma-fence.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "quarantine.h"

struct pp_quarantine {
	struct dma_fence fence; /* its last put frees the whole */
	spinlock_t fence_lock; /* for the fence alone */
	struct list_head node;
	struct work_struct work;
	struct pp_import *import;
	struct pp_staging *staging;
	void *callback_state;
};

static LIST_HEAD(quarantines);
static DEFINE_SPINLOCK(quarantines_lock);
static struct workqueue_struct *release_queue;

static const char *fence_name(struct dma_fence *fence)
{
	return KBUILD_MODNAME;
}

static void quarantine_free(struct rcu_head *rcu)
{
	kfree(container_of(rcu, struct pp_quarantine, fence.rcu));
	module_put(THIS_MODULE);
}

/* Exporters copy fences to objects of their own, so the last put can come at any time. */
static void fence_release(struct dma_fence *fence)
{
	call_rcu(&fence->rcu, quarantine_free);
}

static const struct dma_fence_ops fence_ops = {
	.get_driver_name = fence_name,
	.get_timeline_name = fence_name,
	.release = fence_release,
};

static void release(struct work_struct *work)
{
	struct pp_quarantine *quarantine = container_of(work, struct pp_quarantine, work);
	struct pp_import *import = quarantine->import;
	struct dma_fence *stub = dma_fence_get_stub();

	/* Left in the reservation, the fence would keep the module loaded. */
	dma_resv_lock(import->dmabuf->resv, NULL);
	dma_resv_replace_fences(import->dmabuf->resv, quarantine->fence.context, stub,
				DMA_RESV_USAGE_BOOKKEEP);
	pp_import_end_quarantine(import);
	pp_import_unlock(import);
	dma_fence_put(stub);

	pp_peer_end_quarantine(import->peer);

	kfree(quarantine->callback_state);
	pp_staging_put(quarantine->staging);
	pp_import_put(import);
	dma_fence_put(&quarantine->fence);
}

/**
 * pp_quarantine_prepare() - allocate beforehand, so that beginning cannot fail
 * @import: Locked until pp_quarantine_begin() or pp_quarantine_cancel().
 *
 * Return: the quarantine, or NULL if out of memory.
 */
struct pp_quarantine *pp_quarantine_prepare(struct pp_import *import)
{
	struct pp_quarantine *quarantine;

	if (dma_resv_reserve_fences(import->dmabuf->resv, 1))
		return NULL;
	quarantine = kzalloc(sizeof(*quarantine), GFP_KERNEL_ACCOUNT);
	if (quarantine)
		quarantine->import = import;
	return quarantine;
}

void pp_quarantine_cancel(struct pp_quarantine *quarantine)
{
	kfree(quarantine);
}

/**
 * pp_quarantine_begin() - keep a running transfer's resources
 * @quarantine: Frees itself once ended.
 * @staging: The other side of the transfer.
 * @callback_state: What the engine's callbacks use. It is given to kfree() at the end.
 */
void pp_quarantine_begin(struct pp_quarantine *quarantine, struct pp_staging *staging,
			 void *callback_state)
{
	struct pp_import *import = pp_import_get(quarantine->import);

	__module_get(THIS_MODULE);
	quarantine->staging = pp_staging_get(staging);
	quarantine->callback_state = callback_state;
	INIT_WORK(&quarantine->work, release);
	import->quarantined = true;
	pp_peer_begin_quarantine(import->peer);

	spin_lock_init(&quarantine->fence_lock);
	dma_fence_init(&quarantine->fence, &fence_ops, &quarantine->fence_lock,
		       dma_fence_context_alloc(1), 1);
	dma_resv_add_fence(import->dmabuf->resv, &quarantine->fence, DMA_RESV_USAGE_BOOKKEEP);

	spin_lock_irq(&quarantines_lock);
	list_add(&quarantine->node, &quarantines);
	spin_unlock_irq(&quarantines_lock);
}

static void end_locked(struct pp_quarantine *quarantine)
{
	list_del(&quarantine->node);
	/* Not in the work: whoever waits for the fence holds the reservation. */
	dma_fence_signal(&quarantine->fence);
	queue_work(release_queue, &quarantine->work);
}

/* The engine has answered. May be called in any context. */
void pp_quarantine_end(struct pp_quarantine *quarantine)
{
	unsigned long flags;

	spin_lock_irqsave(&quarantines_lock, flags);
	end_locked(quarantine);
	spin_unlock_irqrestore(&quarantines_lock, flags);
}

/* The driver of @dev has gone: its engine has stopped, and no callback will come. */
void pp_quarantines_end_device(struct device *dev)
{
	struct pp_quarantine *quarantine, *next;

	spin_lock_irq(&quarantines_lock);
	list_for_each_entry_safe(quarantine, next, &quarantines, node)
		if (quarantine->import->peer->dev == dev)
			end_locked(quarantine);
	spin_unlock_irq(&quarantines_lock);
}

int pp_quarantine_init(void)
{
	release_queue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return release_queue ? 0 : -ENOMEM;
}

void pp_quarantine_exit(void)
{
	destroy_workqueue(release_queue);
	/* The callbacks that ended and freed the last quarantine may not have returned yet. */
	synchronize_rcu();
	rcu_barrier();
}
