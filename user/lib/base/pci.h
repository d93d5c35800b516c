/* SPDX-License-Identifier: MIT */
/* What sysfs says of PCI functions. */
#ifndef PP_PCI_H
#define PP_PCI_H

#include "parse.h"

#define PP_PCI_DEVICES "/sys/bus/pci/devices"

/* "" if it has none. */
struct pp_text pp_pci_driver(const char *address);

/* The size of its largest prefetchable BAR that has an address, or 0. @root is "" for "/". */
uint64_t pp_pci_memory_bar_size(const char *root, const char *address);

/* Where a BAR starts, or 0. */
uint64_t pp_pci_bar_start(const char *address, unsigned int bar);

/* The nearest PCI function above a sysfs path, or "". */
struct pp_text pp_pci_parent(const char *path);

#endif
