// SPDX-License-Identifier: GPL-2.0
/* The importer's side of the dma-buf contract. */
#include <linux/pci-p2pdma.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "compat/compat.h"
#include "import.h"

#define KILL_POLL (HZ / 10UL)

static int fail_at(u32 *stage, enum peerprobe_stage where, int err)
{
	if (err != -EINTR && err != -ERESTARTSYS)
		*stage = where;
	return err;
}

static enum dma_data_direction direction(struct pp_import *import)
{
	return pp_import_is_writable(import) ? DMA_BIDIRECTIONAL : DMA_TO_DEVICE;
}

static bool is_i915(struct dma_buf *dmabuf)
{
	return !strcmp(dmabuf->exp_name, "i915");
}

/* Intel's out-of-tree driver has had a pin operation since late 2023. Upstream's has none. */
static bool is_intels_i915(struct dma_buf *dmabuf)
{
	return is_i915(dmabuf) && dmabuf->ops->pin;
}

/* Intel's i915 oopses if its mapping fails, and a signal during a move or a clear makes it fail. */
static void defer_signals(struct pp_import *import, sigset_t *saved)
{
	sigset_t deferred;

	sigemptyset(&deferred);
	if (is_intels_i915(import->dmabuf))
		siginitsetinv(&deferred, sigmask(SIGKILL) | sigmask(SIGSTOP));
	sigprocmask(SIG_BLOCK, &deferred, saved);
}

static void import_unmap(struct pp_import *import)
{
	dma_resv_assert_held(import->dmabuf->resv);

	if (import->sgt)
		dma_buf_unmap_attachment(import->attachment, import->sgt, direction(import));
	import->sgt = NULL;
	import->invalid = false;
	pp_table_free(&import->table);
}

/* Fences have no killable wait. */
static long wait_killable(struct dma_resv *resv, enum dma_resv_usage usage, unsigned long timeout)
{
	unsigned long give_up = jiffies + timeout;
	long left;

	do {
		if (fatal_signal_pending(current))
			return -ERESTARTSYS;
		left = dma_resv_wait_timeout(resv, usage, false, min(timeout, KILL_POLL));
	} while (!left && time_before(jiffies, give_up));
	return left;
}

/**
 * pp_import_wait() - wait for the buffer's fences
 * @import: Locked.
 * @usage: Which fences.
 * @interruptible: Whether signals that are not fatal end the wait too.
 * @stage: Set on a time-out.
 *
 * Return: 0, -ETIMEDOUT or -ERESTARTSYS.
 */
int pp_import_wait(struct pp_import *import, enum dma_resv_usage usage, bool interruptible,
		   u32 *stage)
{
	struct dma_resv *resv = import->dmabuf->resv;
	long left = interruptible ? dma_resv_wait_timeout(resv, usage, true, import->timeout) :
				    wait_killable(resv, usage, import->timeout);

	return left > 0 ? 0 : fail_at(stage, PEERPROBE_STAGE_FENCE_WAIT, left ?: -ETIMEDOUT);
}

static int import_map(struct pp_import *import, u32 *stage)
{
	u64 start = ktime_get_ns();
	struct sg_table *sgt;
	sigset_t signals;
	int err;

	defer_signals(import, &signals);
	/* The exporter may invalidate from within this call, when there is nothing to unmap. */
	sgt = dma_buf_map_attachment(import->attachment, direction(import));
	sigprocmask(SIG_SETMASK, &signals, NULL);
	if (IS_ERR(sgt))
		return fail_at(stage, PEERPROBE_STAGE_MAP, PTR_ERR(sgt));
	import->sgt = sgt;

	/* A move or a clear may still be running. */
	err = pp_import_wait(import, DMA_RESV_USAGE_KERNEL, false, stage);
	import->map_ns = ktime_get_ns() - start;
	if (!err)
		err = pp_table_resolve(&import->table, sgt, import->peer->dev, import->gpu);
	if (err) {
		import_unmap(import);
		return err;
	}
	import->generation++;
	return 0;
}

static int import_lock(struct pp_import *import)
{
	int err;

	if (dma_resv_lock_interruptible(import->dmabuf->resv, NULL))
		return -ERESTARTSYS;
	/* Revoking sets this and then takes the reservation, so it waits for whoever passes. */
	if (READ_ONCE(import->peer->revoked))
		err = -ENODEV;
	else
		err = import->attachment ? 0 : -ENOENT;
	if (err)
		pp_import_unlock(import);
	return err;
}

/**
 * pp_import_lock_mapped() - take the reservation, with a valid mapping
 * @import: The import.
 * @generation: The mapping that is wanted; or 0 for any, made anew if need be.
 * @stage: Set if the exporter fails.
 *
 * Return: 0 with the reservation held, or an error as PEERPROBE_MAP documents,
 * or -ESTALE.
 */
int pp_import_lock_mapped(struct pp_import *import, u64 generation, u32 *stage)
{
	int err = import_lock(import);

	if (err)
		return err;

	if (generation && (!import->sgt || import->invalid || generation != import->generation))
		err = -ESTALE;
	else if (import->invalid)
		err = -EBUSY;
	else if (!import->sgt)
		err = import_map(import, stage);

	if (err)
		pp_import_unlock(import);
	return err;
}

/* Transfers hold the reservation, so only one in quarantine can still be running. */
static void import_invalidate(struct dma_buf_attachment *attachment)
{
	struct pp_import *import = container_of(attachment->importer_ops, struct pp_import, ops);

	if (import->quarantined)
		import->invalid = true;
	else
		import_unmap(import);
}

void pp_import_end_quarantine(struct pp_import *import)
{
	import->quarantined = false;
	if (import->invalid)
		import_unmap(import);
}

/* Called with the peer's lock and the reservation, which it drops. */
static void import_detach_and_unlock(struct pp_import *import)
{
	struct dma_buf_attachment *attachment = import->attachment;

	import_unmap(import);
	if (import->pinned)
		dma_buf_unpin(attachment);
	import->pinned = false;
	import->attachment = NULL;
	pp_import_unlock(import);

	if (attachment)
		dma_buf_detach(import->dmabuf, attachment);
}

static void import_revoke(struct pp_peer_user *user)
{
	struct pp_import *import = container_of(user, struct pp_import, user);

	dma_resv_lock(import->dmabuf->resv, NULL);
	import_detach_and_unlock(import);
}

/**
 * pp_import_audit_unmap() - detach now, and see what remains of the mapping
 * @import: No longer in its session.
 * @result: Its outputs stay zero if there is no telling.
 *
 * Some exporters, and the core before Linux 6.16, unmap only at detach.
 *
 * Return: 0 or -EINTR.
 */
int pp_import_audit_unmap(struct pp_import *import, struct peerprobe_ioc_release *result)
{
	struct pp_peer *peer = import->peer;
	struct pp_table table = {};
	int err = 0;

	mutex_lock(&peer->lock);
	if (READ_ONCE(peer->revoked) || !peer->chan_dev ||
	    pp_peer_iommu(peer) != PEERPROBE_IOMMU_TRANSLATING)
		goto out_unlock;

	dma_resv_lock(import->dmabuf->resv, NULL);
	if (import->quarantined) {
		pp_import_unlock(import);
		goto out_unlock;
	}
	swap(table, import->table);
	import_detach_and_unlock(import);
	err = pp_table_find_leaks(&table, peer->dev, result);
	pp_table_free(&table);

out_unlock:
	mutex_unlock(&peer->lock);
	return err;
}

/* Could attaching and mapping like this make the exporter migrate the buffer? */
static bool could_move(struct pp_import *import, enum peerprobe_attach mode, bool peer2peer)
{
	struct dma_buf *dmabuf = import->dmabuf;

	/* i915 migrates at attach: upstream's always, and Intel's if it finds no route. */
	if (is_intels_i915(dmabuf))
		return !import->gpu ||
		       pci_p2pdma_distance(import->gpu, import->peer->dev, false) < 0;
	if (is_i915(dmabuf))
		return true;
	return dmabuf->ops->pin &&
	       (mode != PEERPROBE_ATTACH_DYNAMIC || !peer2peer || !DMA_BUF_NOTIFIES_MOVES);
}

static int check_consent(struct pp_import *import, struct peerprobe_ioc_import *request,
			 bool peer2peer)
{
	if ((request->flags & PEERPROBE_IMPORT_MAY_MOVE) ||
	    !could_move(import, request->attach, peer2peer))
		return 0;
	return fail_at(&request->out_stage, PEERPROBE_STAGE_CONSENT, -EACCES);
}

static struct dma_buf_attachment *attach(struct pp_import *import,
					 const struct peerprobe_ioc_import *request)
{
	if (request->attach == PEERPROBE_ATTACH_STATIC)
		return dma_buf_attach(import->dmabuf, import->peer->dev);

	import->ops.allow_peer2peer = true;
	if (!(request->flags & PEERPROBE_IMPORT_IRREVOCABLE) || !DMA_BUF_INVALIDATION_IS_OPTIONAL)
		import->ops.invalidate_mappings = import_invalidate;
	/* No private pointer: Intel's i915 would read it as one of its own objects. */
	return dma_buf_dynamic_attach(import->dmabuf, import->peer->dev, &import->ops, NULL);
}

static int import_attach(struct pp_import *import, struct peerprobe_ioc_import *request)
{
	struct pp_peer *peer = import->peer;
	struct dma_buf_attachment *attachment;
	sigset_t signals;
	u64 start;
	int err;

	err = check_consent(import, request, true) ?: pp_peer_lock_live(peer);
	if (err)
		return err;

	/* Before Linux 6.16, the core maps a static attachment at once. */
	defer_signals(import, &signals);
	start = ktime_get_ns();
	attachment = attach(import, request);
	request->out_attach_ns = ktime_get_ns() - start;
	sigprocmask(SIG_SETMASK, &signals, NULL);
	if (IS_ERR(attachment)) {
		err = fail_at(&request->out_stage, PEERPROBE_STAGE_ATTACH, PTR_ERR(attachment));
	} else {
		import->attachment = attachment;
		request->out_peer2peer = attachment->peer2peer;
		list_add(&import->user.node, &peer->users);
	}
	mutex_unlock(&peer->lock);

	return err ?: check_consent(import, request, request->out_peer2peer);
}

static int import_pin_and_map(struct pp_import *import, struct peerprobe_ioc_import *request)
{
	int err = import_lock(import);

	if (err)
		return err;

	if (request->attach == PEERPROBE_ATTACH_PINNED) {
		u64 start = ktime_get_ns();

		err = dma_buf_pin(import->attachment);
		request->out_pin_ns = ktime_get_ns() - start;
		import->pinned = !err;
	}
	if (err)
		fail_at(&request->out_stage, PEERPROBE_STAGE_PIN, err);
	else
		err = import_map(import, &request->out_stage);
	request->out_map_ns = import->map_ns;

	pp_import_unlock(import);
	return err;
}

/**
 * pp_import_create() - attach, pin if asked, and map
 * @peer: On whose behalf.
 * @request: Checked by the caller. Its outputs are filled in, but for the id.
 *
 * Return: a reference, or an error as PEERPROBE_IMPORT documents.
 */
struct pp_import *pp_import_create(struct pp_peer *peer, struct peerprobe_ioc_import *request)
{
	struct dma_buf *dmabuf = dma_buf_get(request->fd);
	struct pp_import *import;
	int err;

	if (IS_ERR(dmabuf))
		return ERR_PTR(PTR_ERR(dmabuf) == -EBADF ? -EBADF : -EMEDIUMTYPE);
	request->out_size = dmabuf->size;
	strscpy(request->out_exporter, dmabuf->exp_name, sizeof(request->out_exporter));

	import = kzalloc(sizeof(*import), GFP_KERNEL_ACCOUNT);
	if (!import) {
		dma_buf_put(dmabuf);
		return ERR_PTR(-ENOMEM);
	}
	kref_init(&import->ref);
	INIT_LIST_HEAD(&import->user.node);
	import->user.revoke = import_revoke;
	import->peer = pp_peer_get(peer);
	import->dmabuf = dmabuf;
	import->timeout = msecs_to_jiffies(request->timeout_ms ?: PEERPROBE_DEFAULT_TIMEOUT_MS);
	import->gpu = pp_find_pci_dev(request->gpu);

	if (*request->gpu && !import->gpu)
		err = -ENODEV;
	else
		err = import_attach(import, request) ?: import_pin_and_map(import, request);
	if (err) {
		pp_import_put(import);
		return ERR_PTR(err);
	}
	return import;
}

struct pp_import *pp_import_get(struct pp_import *import)
{
	kref_get(&import->ref);
	return import;
}

static void import_release(struct kref *ref)
{
	struct pp_import *import = container_of(ref, struct pp_import, ref);

	pp_peer_remove_user(import->peer, &import->user);
	pp_peer_put(import->peer);
	pci_dev_put(import->gpu);
	dma_buf_put(import->dmabuf);
	kfree(import);
}

void pp_import_put(struct pp_import *import)
{
	kref_put(&import->ref, import_release);
}

MODULE_IMPORT_DMA_BUF();
