// SPDX-License-Identifier: GPL-2.0
/* Notice when a peer is about to go. Neither PCI drivers nor dmaengine tell their borrowers. */
#include "compat/compat.h"
#include "hotplug.h"
#include "peer.h"
#include "quarantine.h"

static int pci_event(struct notifier_block *block, unsigned long event, void *dev)
{
	if (event == BUS_NOTIFY_UNBIND_DRIVER) {
		pp_peers_revoke_device(dev);
	} else if (event == BUS_NOTIFY_UNBOUND_DRIVER) {
		pp_quarantines_end_device(dev);
		/* After this, the device may lose its IOMMU domain. */
		pp_peers_await_unmapped(dev);
	}
	return NOTIFY_DONE;
}

/* Ahead of those that take an unbound device to have no mappings, as the DMA checker does. */
static struct notifier_block pci_notifier = { .notifier_call = pci_event, .priority = 1 };

/* Disabling a DSA work queue frees its channel, in use or not. This is the last sign of it. */
static void channel_removed(CLASS_CALLBACK_PARAMETERS(dev))
{
	pp_peers_revoke_device(dev);
}

static struct class_interface channel_interface = { .remove_dev = channel_removed };
static DEFINE_MUTEX(channel_interface_lock);

/* dmaengine does not export its class, but any channel leads to it. */
static bool note_class(struct dma_chan *chan, void *unused)
{
	channel_interface.class = chan->dev->device.class;
	return false;
}

/**
 * pp_hotplug_watch_channels() - start to watch for channels that are removed
 *
 * Call it before taking a channel.
 *
 * Return: 0, or -ENODEV if there has never been a free one.
 */
int pp_hotplug_watch_channels(void)
{
	int err = 0;

	mutex_lock(&channel_interface_lock);
	if (!channel_interface.class) {
		dma_cap_mask_t mask;

		dma_cap_zero(mask);
		dma_request_channel(mask, note_class, NULL);
		err = channel_interface.class ? class_interface_register(&channel_interface) :
						-ENODEV;
		if (err)
			channel_interface.class = NULL;
	}
	mutex_unlock(&channel_interface_lock);
	return err;
}

int pp_hotplug_init(void)
{
	return bus_register_notifier(&pci_bus_type, &pci_notifier);
}

void pp_hotplug_exit(void)
{
	if (channel_interface.class)
		class_interface_unregister(&channel_interface);
	bus_unregister_notifier(&pci_bus_type, &pci_notifier);
}
