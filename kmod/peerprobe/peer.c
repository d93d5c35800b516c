// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/slab.h>

#include "peer.h"

static LIST_HEAD(peers);
/* Also held while a channel is taken or given back, so that its removal cannot be missed. */
static DEFINE_MUTEX(peers_lock);

static atomic_t all_quarantined = ATOMIC_INIT(0);
/* Woken when a peer has been unmapped, and when a quarantine begins. */
static DECLARE_WAIT_QUEUE_HEAD(unmap_wait);

/* What engines need and their drivers do not declare. */
static const struct {
	const char *driver;
	u32 alignment;
	bool one_at_a_time;
} quirks[] = {
	/*
	 * Issuing while a copy runs spins on a descriptor, which its completion frees unlocked.
	 * Preparing the next one waits for a completion that has begun.
	 */
	{ "ae4dma", .alignment = 4, .one_at_a_time = true },
};

/**
 * pp_find_pci_dev() - look a PCI function up by its name in sysfs
 * @address: Such as "0000:03:00.0".
 *
 * Return: the function, which the caller puts, or NULL.
 */
struct pci_dev *pp_find_pci_dev(const char *address)
{
	struct device *dev = bus_find_device_by_name(&pci_bus_type, NULL, address);

	return dev ? to_pci_dev(dev) : NULL;
}

enum peerprobe_iommu pp_peer_iommu(struct pp_peer *peer)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(peer->dev);

	if (!domain)
		return PEERPROBE_IOMMU_OFF;
	if (domain->type == IOMMU_DOMAIN_IDENTITY)
		return PEERPROBE_IOMMU_PASSTHROUGH;
	return PEERPROBE_IOMMU_TRANSLATING;
}

static int check_dma_setup(struct device *dev)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(dev);

	if (domain && domain->type != IOMMU_DOMAIN_IDENTITY &&
	    !(domain->type & __IOMMU_DOMAIN_DMA_API))
		return -EACCES;
	/* Only swiotlb limits the size of a mapping. */
	if (dma_max_mapping_size(dev) != SIZE_MAX ||
	    (dev_is_pci(dev) && to_pci_dev(dev)->untrusted))
		return -ERANGE;
	return 0;
}

static void unmap_users(struct work_struct *work)
{
	struct pp_peer *peer = container_of(work, struct pp_peer, unmap_work);
	struct pp_peer_user *user;

	mutex_lock(&peer->lock);
	list_for_each_entry(user, &peer->users, node)
		user->revoke(user);
	mutex_unlock(&peer->lock);

	WRITE_ONCE(peer->unmapped, true);
	wake_up_all(&unmap_wait);
}

static struct pp_peer *peer_create(struct device *dev)
{
	struct pp_peer *peer;
	int err;

	lockdep_assert_held(&peers_lock);

	err = check_dma_setup(dev);
	if (err)
		return ERR_PTR(err);

	peer = kzalloc(sizeof(*peer), GFP_KERNEL_ACCOUNT);
	if (!peer)
		return ERR_PTR(-ENOMEM);
	kref_init(&peer->ref);
	mutex_init(&peer->lock);
	init_rwsem(&peer->chan_lock);
	INIT_LIST_HEAD(&peer->users);
	INIT_WORK(&peer->unmap_work, unmap_users);
	peer->dev = get_device(dev);
	peer->alignment = 1;
	list_add(&peer->node, &peers);
	return peer;
}

static void learn_needs(struct pp_peer *peer, struct dma_device *engine)
{
	peer->alignment = 1U << engine->copy_align;
	for (int i = 0; i < ARRAY_SIZE(quirks); i++) {
		if (!strcmp(dev_driver_string(engine->dev), quirks[i].driver)) {
			peer->alignment = max(peer->alignment, quirks[i].alignment);
			peer->one_at_a_time = quirks[i].one_at_a_time;
		}
	}
}

static bool has_name(struct dma_chan *chan, void *name)
{
	/* A channel that is being removed stays listed for a moment. */
	return chan->dev->chan && !strcmp(dma_chan_name(chan), name);
}

static struct pp_peer *request_channel(const char *name)
{
	struct pp_peer *peer;
	struct dma_chan *chan;
	dma_cap_mask_t mask;

	dma_cap_zero(mask);
	dma_cap_set(DMA_MEMCPY, mask);
	chan = dma_request_channel(mask, has_name, (void *)name);
	if (!chan)
		return ERR_PTR(-ENODEV);

	peer = peer_create(dmaengine_get_dma_device(chan));
	if (IS_ERR(peer)) {
		dma_release_channel(chan);
		return peer;
	}
	peer->chan = chan;
	peer->chan_dev = get_device(&chan->dev->device);
	learn_needs(peer, chan->device);
	return peer;
}

/**
 * pp_peer_get_channel() - take a DMA_MEMCPY channel, or share one that we have
 * @name: Such as "dma0chan0".
 *
 * Return: a reference, or an error as PEERPROBE_SET_PEER documents.
 */
struct pp_peer *pp_peer_get_channel(const char *name)
{
	struct pp_peer *peer;

	mutex_lock(&peers_lock);
	list_for_each_entry(peer, &peers, node) {
		if (peer->chan && !strcmp(dev_name(peer->chan_dev), name)) {
			pp_peer_get(peer);
			goto out_unlock;
		}
	}
	peer = request_channel(name);
out_unlock:
	mutex_unlock(&peers_lock);
	return peer;
}

/**
 * pp_peer_get_function() - borrow a PCI function, leaving it under its driver
 * @address: Such as "0000:03:00.0".
 *
 * Return: a reference, or an error as PEERPROBE_SET_PEER documents.
 */
struct pp_peer *pp_peer_get_function(const char *address)
{
	struct pci_dev *pdev = pp_find_pci_dev(address);
	struct pp_peer *peer;

	if (!pdev)
		return ERR_PTR(-ENODEV);

	/* The driver stays bound until the peer is listed, and so can be revoked. */
	device_lock(&pdev->dev);
	mutex_lock(&peers_lock);
	if (!pdev->driver)
		peer = ERR_PTR(-ENXIO);
	else if (pdev->driver->driver_managed_dma)
		peer = ERR_PTR(-EACCES);
	else
		peer = peer_create(&pdev->dev);
	mutex_unlock(&peers_lock);
	device_unlock(&pdev->dev);

	pci_dev_put(pdev);
	return peer;
}

struct pp_peer *pp_peer_get(struct pp_peer *peer)
{
	kref_get(&peer->ref);
	return peer;
}

static void peer_release(struct kref *ref)
{
	struct pp_peer *peer = container_of(ref, struct pp_peer, ref);

	/* No user is left, so the work waits for nothing. */
	cancel_work_sync(&peer->unmap_work);
	list_del(&peer->node);
	if (peer->chan)
		dma_release_channel(peer->chan);
	put_device(peer->chan_dev);
	put_device(peer->dev);
	mutex_destroy(&peer->lock);
	kfree(peer);
}

void pp_peer_put(struct pp_peer *peer)
{
	mutex_lock(&peers_lock);
	kref_put(&peer->ref, peer_release);
	mutex_unlock(&peers_lock);
}

/**
 * pp_peer_lock_live() - take the peer's lock, which keeps its mappings from being dropped
 * @peer: The peer.
 *
 * Return: 0 with the lock held, -ENODEV if the peer has gone, or -ERESTARTSYS.
 */
int pp_peer_lock_live(struct pp_peer *peer)
{
	if (mutex_lock_interruptible(&peer->lock))
		return -ERESTARTSYS;
	if (!READ_ONCE(peer->revoked))
		return 0;
	mutex_unlock(&peer->lock);
	return -ENODEV;
}

void pp_peer_remove_user(struct pp_peer *peer, struct pp_peer_user *user)
{
	mutex_lock(&peer->lock);
	user->revoke(user);
	list_del(&user->node);
	mutex_unlock(&peer->lock);
}

static void unmap_if_due(struct pp_peer *peer)
{
	lockdep_assert_held(&peers_lock);

	if (peer->revoked && !atomic_read(&peer->quarantined))
		queue_work(system_long_wq, &peer->unmap_work);
}

void pp_peer_begin_quarantine(struct pp_peer *peer)
{
	atomic_inc(&all_quarantined);
	wake_up_all(&unmap_wait);
	if (atomic_inc_return(&peer->quarantined) == 1)
		dev_warn(
			peer->dev,
			"peerprobe: %s is quarantined, as it stopped finishing copies; to reset it and free the buffer, unbind this device's driver\n",
			dev_name(peer->chan_dev));
}

void pp_peer_end_quarantine(struct pp_peer *peer)
{
	mutex_lock(&peers_lock);
	atomic_dec(&peer->quarantined);
	atomic_dec(&all_quarantined);
	unmap_if_due(peer);
	mutex_unlock(&peers_lock);
}

/* For sysfs: the channels that refuse transfers, one on each line. */
ssize_t pp_peers_show_quarantined(char *page)
{
	struct pp_peer *peer;
	int length = 0;

	if (mutex_lock_killable(&peers_lock))
		return -EINTR;
	list_for_each_entry(peer, &peers, node)
		if (peer->chan && atomic_read(&peer->quarantined))
			length += sysfs_emit_at(page, length, "%s\n", dev_name(peer->chan_dev));
	mutex_unlock(&peers_lock);
	return length;
}

static bool belongs_to(struct pp_peer *peer, struct device *dev)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a peer leaves the list before it is freed */
	return peer->dev == dev || peer->chan_dev == dev;
}

static struct pp_peer *get_peer_to_be_unmapped(struct device *dev)
{
	struct pp_peer *peer, *found = NULL;

	mutex_lock(&peers_lock);
	list_for_each_entry(peer, &peers, node) {
		if (belongs_to(peer, dev) && peer->revoked && !READ_ONCE(peer->unmapped)) {
			found = pp_peer_get(peer);
			break;
		}
	}
	mutex_unlock(&peers_lock);
	return found;
}

static bool must_stop_waiting(bool despite_quarantines)
{
	return !despite_quarantines && atomic_read(&all_quarantined);
}

static void await_unmapped(struct device *dev, bool despite_quarantines)
{
	struct pp_peer *peer;

	while (!must_stop_waiting(despite_quarantines) && (peer = get_peer_to_be_unmapped(dev))) {
		wait_event(unmap_wait,
			   READ_ONCE(peer->unmapped) || must_stop_waiting(despite_quarantines));
		pp_peer_put(peer);
	}
}

/**
 * pp_peers_revoke_device() - give back all that we hold of a device
 * @dev: A peer's device, or a channel's class device.
 *
 * Waits for running transfers. It waits for the mappings to go too, unless any transfer is in
 * quarantine: the caller may be the unbind that ends the quarantine, or hold a lock that it needs.
 */
void pp_peers_revoke_device(struct device *dev)
{
	struct pp_peer *peer;

	mutex_lock(&peers_lock);
	list_for_each_entry(peer, &peers, node) {
		if (!belongs_to(peer, dev) || peer->revoked)
			continue;
		WRITE_ONCE(peer->revoked, true);

		/* Even from quarantine: its driver is about to free it. */
		down_write(&peer->chan_lock);
		if (peer->chan)
			dma_release_channel(peer->chan);
		peer->chan = NULL;
		up_write(&peer->chan_lock);
		unmap_if_due(peer);
	}
	mutex_unlock(&peers_lock);

	await_unmapped(dev, false);
}

/**
 * pp_peers_await_unmapped() - wait until nothing is mapped for a device
 * @dev: Revoked, and its own quarantines ended.
 *
 * This can last as long as another device's quarantine, so hold no lock but @dev's own.
 */
void pp_peers_await_unmapped(struct device *dev)
{
	await_unmapped(dev, true);
}
