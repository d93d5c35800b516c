/* SPDX-License-Identifier: MIT */
/* What sysfs says of PCI functions. */
#ifndef PP_PCI_H
#define PP_PCI_H

#include "parse.h"

#define PP_PCI_DEVICES "/sys/bus/pci/devices"
#define PP_VENDOR_INTEL 0x8086
#define PP_BASE_CLASS_DISPLAY 0x03
#define PP_BASE_CLASS_BRIDGE 0x06

struct pp_pci_ids {
	uint16_t vendor;
	uint16_t device;
	uint16_t class; /* and subclass */
};

/* Zeros if they cannot be read. Wherever there is a @root, it is "" for "/". */
struct pp_pci_ids pp_pci_ids(const char *root, const char *address);

/* "" if it has none. */
struct pp_text pp_pci_driver(const char *address);
struct pp_text pp_pci_driver_under(const char *root, const char *address);

struct pp_pci_bar {
	unsigned int index;
	uint64_t start;
	uint64_t size;
};

/* Its largest prefetchable BAR that has an address. The size is 0 if there is none. */
struct pp_pci_bar pp_pci_memory_bar(const char *root, const char *address);

/* Is that BAR memory, as far as can be told? Many devices mark their registers prefetchable too. */
bool pp_pci_has_memory(const char *root, const char *address);

static inline bool pp_pci_bar_holds(struct pp_pci_bar bar, uint64_t address, uint64_t length)
{
	return address - bar.start < bar.size && length <= bar.size - (address - bar.start);
}

/* Does some BAR lie there? That shows that the firmware's Above 4G Decoding is on. */
bool pp_pci_is_above_4g(const char *root, const char *address);

/* Where a BAR starts, or 0. */
uint64_t pp_pci_bar_start(const char *address, unsigned int bar);

/* The nearest PCI function above a sysfs path, or "". */
struct pp_text pp_pci_parent(const char *path);

/* "" on a root bus, which includes the one that VMD makes. */
struct pp_text pp_pci_bridge_above(const char *root, const char *address);

/* The lowest bridge that both functions are under, or "" if only a host bridge joins them. */
struct pp_text pp_pci_common_bridge(const char *root, const char *a, const char *b);

/* Is the function at @address part of the graphics card of @gpu, as its HDMI audio is? */
bool pp_pci_is_on_card(const char *root, const char *address, const char *gpu);

/* Are both behind one PCIe switch, or as near as that? False if either is unknown. */
bool pp_pci_share_switch(const char *a, const char *b);

/* The links between two functions, as the kernel counts them for a route that it allows. */
unsigned int pp_pci_hops(const char *a, const char *b);

/* What the function's IOMMU group says. */
enum peerprobe_iommu pp_pci_iommu(const char *root, const char *address);

#define PP_AER_SEVERITIES 3
extern const char *const pp_aer_severities[PP_AER_SEVERITIES];

/* A function's link as it is now, and the errors that it has reported since the boot. */
struct pp_pci_link {
	struct pp_text speed; /* as "16.0 GT/s", or "" */
	struct pp_optional width;
	struct pp_optional errors[PP_AER_SEVERITIES];
};

struct pp_pci_link pp_pci_link(const char *root, const char *address);

#endif
