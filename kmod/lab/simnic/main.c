// SPDX-License-Identifier: GPL-2.0
/*
 * simnic turns the kernel's stock software RoCE device, rxe, into the lab's NIC: a PCI function
 * that registers dma-bufs. This file adopts the device. See Documentation/lab.rst.
 */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/dmi.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "lab/hardware.h"
#include "simnic.h"

/* Any other rxe device stays as it is, so that a test can have one that refuses dma-bufs. */
#define SIMNIC_NAME "rxe0"

static int simnic_adopt(struct ib_device *ibdev)
{
	struct pci_dev *function;
	int err;

	if (ibdev->ops.driver_id != RDMA_DRIVER_RXE || strcmp(dev_name(&ibdev->dev), SIMNIC_NAME))
		return -EOPNOTSUPP;

	function = pci_get_device(LAB_VENDOR, LAB_NIC_DEVICE, NULL);
	err = function ? device_move(&ibdev->dev, &function->dev, DPM_ORDER_NONE) : -ENODEV;
	pci_dev_put(function);
	if (err) {
		pr_err("cannot put " SIMNIC_NAME " under the spare PCI function: %d\n", err);
		return err;
	}

	simnic_add_dmabuf_ops(ibdev);
	return 0;
}

static struct ib_client simnic_client = {
	.name = KBUILD_MODNAME,
	.add = simnic_adopt,
};

/* There is no exit function, since the device keeps pointers into this module. */
static int __init simnic_init(void)
{
	if (!dmi_match(DMI_PRODUCT_NAME, "peerprobe-lab")) {
		pr_err("this driver runs only inside peerprobe-lab\n");
		return -ENODEV;
	}
	return ib_register_client(&simnic_client);
}
module_init(simnic_init);

MODULE_DESCRIPTION("dma-buf support for the peerprobe lab's software NIC");
MODULE_LICENSE("GPL");
