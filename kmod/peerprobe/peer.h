/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A peer is a device that we borrow from its driver, with or without a channel.
 *
 * Lock order: the device's lock, the list of peers, pp_peer.lock, a dma-buf's
 * reservation, pp_peer.chan_lock. User memory is touched under none of them.
 *
 * An exporter may hold a reservation until a quarantine ends, and the unbind that
 * ends it needs the list of peers. So nobody who holds the list waits for a
 * reservation, or for the lock of a peer that has users.
 */
#ifndef PP_PEER_H
#define PP_PEER_H

#include <linux/dmaengine.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/rwsem.h>
#include <linux/workqueue.h>
#include <uapi/linux/peerprobe.h>

/**
 * struct pp_peer_user - something that holds DMA mappings for a peer
 * @node: In &pp_peer.users.
 * @revoke: Drop them. Called under &pp_peer.lock, perhaps more than once, and never
 *	while a quarantined transfer needs them.
 */
struct pp_peer_user {
	struct list_head node;
	void (*revoke)(struct pp_peer_user *user);
};

/**
 * struct pp_peer - the device on whose behalf buffers are mapped
 * @ref: Held by sessions and users.
 * @node: In the list of peers.
 * @dev: The device that the DMA API maps for.
 * @chan: Its channel, if any.
 * @chan_lock: Held by a transfer until it has drained or is in quarantine; for reading,
 *	unless @one_at_a_time.
 * @chan_dev: The channel's class device, which outlives @chan.
 * @alignment: What @chan needs of addresses and lengths.
 * @one_at_a_time: @chan may have only one descriptor in flight.
 * @quarantined: How many transfers were given up on and have not ended.
 * @lock: Protects @users.
 * @users: Imports and staging areas.
 * @revoked: The driver or the channel has gone. Set under the lock of the list of peers.
 * @unmap_work: Revokes @users, once the peer is revoked and out of quarantine.
 * @unmapped: @unmap_work has done so.
 */
struct pp_peer {
	struct kref ref;
	struct list_head node;
	struct device *dev;
	struct dma_chan *chan;
	struct rw_semaphore chan_lock;
	struct device *chan_dev;
	u32 alignment;
	bool one_at_a_time;
	atomic_t quarantined;
	struct mutex lock; /* see above */
	struct list_head users;
	bool revoked;
	struct work_struct unmap_work;
	bool unmapped;
};

struct pci_dev *pp_find_pci_dev(const char *address);

struct pp_peer *pp_peer_get_channel(const char *name);
struct pp_peer *pp_peer_get_function(const char *address);
struct pp_peer *pp_peer_get(struct pp_peer *peer);
void pp_peer_put(struct pp_peer *peer);

int pp_peer_lock_live(struct pp_peer *peer);
void pp_peer_remove_user(struct pp_peer *peer, struct pp_peer_user *user);
void pp_peer_begin_quarantine(struct pp_peer *peer);
void pp_peer_end_quarantine(struct pp_peer *peer);
ssize_t pp_peers_show_quarantined(char *page);
void pp_peers_revoke_device(struct device *dev);
void pp_peers_await_unmapped(struct device *dev);

enum peerprobe_iommu pp_peer_iommu(struct pp_peer *peer);

#endif
