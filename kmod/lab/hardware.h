/* SPDX-License-Identifier: GPL-2.0 */
/* The QEMU devices that the lab's modules look for. user/lab/machine.c adds them. */
#ifndef LAB_HARDWARE_H
#define LAB_HARDWARE_H

#include <linux/pci_ids.h>

#define LAB_VENDOR PCI_VENDOR_ID_REDHAT_QUMRANET
/* ivshmem-plain */
#define LAB_GPU_DEVICE 0x1110
#define LAB_GPU_VRAM_BAR 2
/* virtio-rng */
#define LAB_NIC_DEVICE 0x1044

#endif
