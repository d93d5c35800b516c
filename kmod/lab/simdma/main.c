// SPDX-License-Identifier: GPL-2.0
/* The PCI driver, and the switches in debugfs by which tests make the engine misbehave. */
#include <linux/debugfs.h>
#include <linux/dma-mapping.h>
#include <linux/dmi.h>
#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "simdma.h"

#define PCI_DEVICE_ID_QEMU_NVME 0x0010
#define AE4DMA_NAME "ae4dma"

static int set_stall(void *simdma, u64 value)
{
	simdma_set_stalled(simdma, value);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(stall_fops, NULL, set_stall, "%llu\n");

static int set_channels(void *simdma, u64 count)
{
	return count > SIMDMA_CHANNELS ? -EINVAL : simdma_set_channels(simdma, count);
}
DEFINE_DEBUGFS_ATTRIBUTE(channels_fops, NULL, set_channels, "%llu\n");

static int set_alignment(void *data, u64 bytes)
{
	struct simdma *simdma = data;

	if (!is_power_of_2(bytes) || bytes > BIT(DMAENGINE_ALIGN_64_BYTES))
		return -EINVAL;
	simdma->dma.copy_align = ilog2(bytes);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(alignment_fops, NULL, set_alignment, "%llu\n");

static int set_address_bits(void *data, u64 bits)
{
	struct simdma *simdma = data;

	return bits < 24 || bits > 64 ? -EINVAL : dma_set_mask(simdma->dma.dev, DMA_BIT_MASK(bits));
}
DEFINE_DEBUGFS_ATTRIBUTE(address_bits_fops, NULL, set_address_bits, "%llu\n");

/* debugfs takes one write at a time for each open file, and tests make no more. */
static int set_stray(void *simdma, u64 address)
{
	return simdma_fault_stray(simdma, address);
}
DEFINE_DEBUGFS_ATTRIBUTE(stray_fops, NULL, set_stray, "%llu\n");

static void create_switches(struct simdma *simdma)
{
	struct dentry *directory = debugfs_create_dir(KBUILD_MODNAME, NULL);

	debugfs_create_file_unsafe("stall", 0200, directory, simdma, &stall_fops);
	debugfs_create_file_unsafe("channels", 0200, directory, simdma, &channels_fops);
	debugfs_create_file_unsafe("alignment", 0200, directory, simdma, &alignment_fops);
	debugfs_create_file_unsafe("address_bits", 0200, directory, simdma, &address_bits_fops);
	debugfs_create_file_unsafe("stray", 0200, directory, simdma, &stray_fops);
	debugfs_create_u32("refusals", 0600, directory, &simdma->refusals);
	simdma->debugfs = directory;
}

static void simdma_release(struct dma_device *dma)
{
	kfree(container_of(dma, struct simdma, dma));
}

static void stop_engine(struct simdma *simdma)
{
	free_irq(pci_irq_vector(simdma->nvme.pdev, 0), simdma);
	simdma_nvme_stop(&simdma->nvme);
}

static int start_engine(struct simdma *simdma, struct pci_dev *pdev)
{
	int err;

	err = pcim_enable_device(pdev) ?: dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	if (err)
		return err;
	err = pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_MSIX);
	if (err < 0)
		return err;
	err = simdma_nvme_start(&simdma->nvme, pdev);
	if (err)
		return err;
	err = request_threaded_irq(pci_irq_vector(pdev, 0), NULL, simdma_interrupt, IRQF_ONESHOT,
				   KBUILD_MODNAME, simdma);
	if (err)
		simdma_nvme_stop(&simdma->nvme);
	return err;
}

static void simdma_remove(struct pci_dev *pdev)
{
	struct simdma *simdma = pci_get_drvdata(pdev);

	debugfs_remove_recursive(simdma->debugfs);
	/* Like a reset, this forgets what was in flight without calling anyone back. */
	stop_engine(simdma);
	memset(simdma->slots, 0, sizeof(simdma->slots));
	simdma_set_channels(simdma, 0);
	dma_async_device_unregister(&simdma->dma);
}

static int simdma_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct simdma *simdma = kzalloc(sizeof(*simdma), GFP_KERNEL);
	int err;

	if (!simdma)
		return -ENOMEM;
	spin_lock_init(&simdma->lock);
	mutex_init(&simdma->channels_lock);
	init_waitqueue_head(&simdma->room);
	simdma->acts_as_ae4dma = !strcmp(dev_driver_string(&pdev->dev), AE4DMA_NAME);
	simdma_init_operations(simdma);
	simdma->dma.dev = &pdev->dev;
	simdma->dma.device_release = simdma_release;
	pci_set_drvdata(pdev, simdma);

	err = start_engine(simdma, pdev);
	if (err)
		goto err_free;
	err = dma_async_device_register(&simdma->dma);
	if (err)
		goto err_stop;

	create_switches(simdma);
	err = simdma_set_channels(simdma, SIMDMA_CHANNELS);
	if (err)
		simdma_remove(pdev);
	return err;

err_stop:
	stop_engine(simdma);
err_free:
	kfree(simdma);
	return err;
}

/* No MODULE_DEVICE_TABLE(): nothing may load this by itself. */
static const struct pci_device_id simdma_ids[] = {
	{ PCI_DEVICE(PCI_VENDOR_ID_REDHAT, PCI_DEVICE_ID_QEMU_NVME) }, {}
};

static struct pci_driver simdma_driver = {
	.name = KBUILD_MODNAME,
	.id_table = simdma_ids,
	.probe = simdma_probe,
	.remove = simdma_remove,
};

/* Clients know AE4DMA by its driver's name. A test binds the engine to this one by hand. */
static struct pci_driver ae4dma_driver = {
	.name = AE4DMA_NAME,
	.id_table = simdma_ids,
	.probe = simdma_probe,
	.remove = simdma_remove,
};

static int __init simdma_init(void)
{
	int err;

	/* In any other virtual machine, this would overwrite somebody's disk. */
	if (!dmi_match(DMI_PRODUCT_NAME, "peerprobe-lab"))
		return -ENODEV;
	err = pci_register_driver(&simdma_driver);
	if (err)
		return err;
	err = pci_register_driver(&ae4dma_driver);
	if (err)
		pci_unregister_driver(&simdma_driver);
	return err;
}
module_init(simdma_init);

static void __exit simdma_exit(void)
{
	pci_unregister_driver(&ae4dma_driver);
	pci_unregister_driver(&simdma_driver);
}
module_exit(simdma_exit);

MODULE_DESCRIPTION("DMA engine for peerprobe's lab, made of QEMU's NVMe controller");
MODULE_LICENSE("GPL");
MODULE_INFO(test, "Y");
