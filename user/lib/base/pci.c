// SPDX-License-Identifier: MIT
#include <limits.h>
#include <linux/pci_regs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pci.h"
#include "sysfs.h"

#define STANDARD_BARS 6
#define IORESOURCE_PREFETCH 0x2000
#define BASE_CLASS_NETWORK 0x02
#define CLASS_INFINIBAND 0x0c06
#define MAX_CAPABILITIES 48

static unsigned long read_hex(const char *root, const char *address, const char *file)
{
	char line[16];

	pp_read_line(line, sizeof(line), "%s" PP_PCI_DEVICES "/%s/%s", root, address, file);
	return strtoul(line, NULL, 16);
}

struct pp_pci_ids pp_pci_ids(const char *root, const char *address)
{
	return (struct pp_pci_ids){
		.vendor = read_hex(root, address, "vendor"),
		.device = read_hex(root, address, "device"),
		.class = read_hex(root, address, "class") >> 8,
	};
}

struct pp_text pp_pci_driver_under(const char *root, const char *address)
{
	struct pp_text driver;

	pp_read_link_name(driver.text, sizeof(driver.text), "%s" PP_PCI_DEVICES "/%s/driver", root,
			  address);
	return driver;
}

struct pp_text pp_pci_driver(const char *address)
{
	return pp_pci_driver_under("", address);
}

struct bar {
	uint64_t start;
	uint64_t end;
	uint64_t flags;
};

static void read_bars(const char *root, const char *address, struct bar bars[STANDARD_BARS])
{
	char path[PATH_MAX], line[128];
	FILE *resources;

	memset(bars, 0, STANDARD_BARS * sizeof(*bars));
	snprintf(path, sizeof(path), "%s" PP_PCI_DEVICES "/%s/resource", root, address);
	resources = fopen(path, "re");
	if (!resources)
		return;
	for (int i = 0; i < STANDARD_BARS && fgets(line, sizeof(line), resources); i++) {
		char *next = line;

		bars[i].start = strtoull(next, &next, 16);
		bars[i].end = strtoull(next, &next, 16);
		bars[i].flags = strtoull(next, NULL, 16);
	}
	fclose(resources);
}

struct pp_pci_bar pp_pci_memory_bar(const char *root, const char *address)
{
	struct bar bars[STANDARD_BARS];
	struct pp_pci_bar largest = {};

	read_bars(root, address, bars);
	for (unsigned int i = 0; i < STANDARD_BARS; i++) {
		struct pp_pci_bar bar = { i, bars[i].start, bars[i].end - bars[i].start + 1 };

		if (bar.start && bars[i].flags & IORESOURCE_PREFETCH && bar.size > largest.size)
			largest = bar;
	}
	return largest;
}

/* Only root can read that far into the configuration space. */
static bool holds_msix_table(const char *root, const char *address, unsigned int bar)
{
	uint8_t config[PCI_CFG_SPACE_SIZE + PCI_CAP_MSIX_SIZEOF] = {}, at;
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s" PP_PCI_DEVICES "/%s/config", root, address);
	file = fopen(path, "re");
	if (!file)
		return false;
	at = fread(config, PCI_CFG_SPACE_SIZE, 1, file) ? config[PCI_CAPABILITY_LIST] : 0;
	fclose(file);
	for (int i = 0; at && i < MAX_CAPABILITIES; i++, at = config[at + PCI_CAP_LIST_NEXT])
		if (config[at] == PCI_CAP_ID_MSIX)
			return (config[at + PCI_MSIX_TABLE] & PCI_MSIX_TABLE_BIR) == bar;
	return false;
}

bool pp_pci_has_memory(const char *root, const char *address)
{
	struct pp_pci_bar bar = pp_pci_memory_bar(root, address);
	uint16_t class = pp_pci_ids(root, address).class;

	return bar.size >= MIB && class >> 8 != BASE_CLASS_NETWORK && class != CLASS_INFINIBAND &&
	       !holds_msix_table(root, address, bar.index);
}

bool pp_pci_is_above_4g(const char *root, const char *address)
{
	struct bar bars[STANDARD_BARS];

	read_bars(root, address, bars);
	for (int i = 0; i < STANDARD_BARS; i++)
		if (bars[i].start >= 4 * GIB)
			return true;
	return false;
}

uint64_t pp_pci_bar_start(const char *address, unsigned int bar)
{
	struct bar bars[STANDARD_BARS];

	read_bars("", address, bars);
	return bar < STANDARD_BARS ? bars[bar].start : 0;
}

struct pp_text pp_pci_parent(const char *path)
{
	struct pp_text address = {};
	char real[PATH_MAX], *slash;

	if (!realpath(path, real))
		return address;
	while ((slash = strrchr(real, '/')) && !pp_is_pci_address(slash + 1, &address))
		*slash = '\0';
	return address;
}

struct pp_text pp_pci_bridge_above(const char *root, const char *address)
{
	char path[PATH_MAX], real[PATH_MAX];
	struct pp_text bridge = {};

	snprintf(path, sizeof(path), "%s" PP_PCI_DEVICES "/%s/..", root, address);
	if (*address && realpath(path, real))
		pp_is_pci_address(basename(real), &bridge);
	return bridge;
}

struct pp_text pp_pci_common_bridge(const char *root, const char *a, const char *b)
{
	struct pp_text over_a = pp_pci_bridge_above(root, a), over_b;

	for (; *over_a.text; over_a = pp_pci_bridge_above(root, over_a.text))
		for (over_b = pp_pci_bridge_above(root, b); *over_b.text;
		     over_b = pp_pci_bridge_above(root, over_b.text))
			if (!strcmp(over_a.text, over_b.text))
				return over_a;
	return over_a;
}

/* An Arc card has a switch of its own, which is told from the machine's by its vendor. */
bool pp_pci_is_on_card(const char *root, const char *address, const char *gpu)
{
	struct pp_text port = pp_pci_bridge_above(root, gpu),
		       top = pp_pci_bridge_above(root, port.text), common;

	if (!strncmp(address, gpu, strcspn(gpu, ".") + 1))
		return true;
	if (!pp_pci_bridge_above(root, top.text).text[0] ||
	    pp_pci_ids(root, top.text).vendor != pp_pci_ids(root, gpu).vendor)
		return false;
	common = pp_pci_common_bridge(root, address, gpu);
	return !strcmp(common.text, top.text) || !strcmp(common.text, port.text);
}

bool pp_pci_share_switch(const char *a, const char *b)
{
	return pp_pci_common_bridge("", a, b).text[0];
}

static unsigned int depth_of(const char *address)
{
	unsigned int depth = !!*address;

	for (struct pp_text at = pp_pci_bridge_above("", address); *at.text;
	     at = pp_pci_bridge_above("", at.text))
		depth++;
	return depth;
}

unsigned int pp_pci_hops(const char *a, const char *b)
{
	return depth_of(a) + depth_of(b) - 2 * depth_of(pp_pci_common_bridge("", a, b).text);
}

enum peerprobe_iommu pp_pci_iommu(const char *root, const char *address)
{
	char group[16], type[16];

	if (!pp_read_link_name(group, sizeof(group), "%s" PP_PCI_DEVICES "/%s/iommu_group", root,
			       address))
		return PEERPROBE_IOMMU_OFF;
	pp_read_line(type, sizeof(type), "%s" PP_PCI_DEVICES "/%s/iommu_group/type", root, address);
	return strcmp(type, "identity") ? PEERPROBE_IOMMU_TRANSLATING : PEERPROBE_IOMMU_PASSTHROUGH;
}

const char *const pp_aer_severities[PP_AER_SEVERITIES] = { "correctable", "nonfatal", "fatal" };

/* The file has a line for each error, and then their sum. */
static struct pp_optional read_error_count(const char *root, const char *address,
					   const char *severity)
{
	struct pp_optional count = {};
	char path[PATH_MAX], line[128];
	FILE *file;

	snprintf(path, sizeof(path), "%s" PP_PCI_DEVICES "/%s/aer_dev_%s", root, address, severity);
	file = fopen(path, "re");
	if (!file)
		return count;
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, "TOTAL_", strlen("TOTAL_")))
			count = pp_known(strtoll(strchrnul(line, ' '), NULL, 10));
	fclose(file);
	return count;
}

struct pp_pci_link pp_pci_link(const char *root, const char *address)
{
	struct pp_pci_link link = {};
	char width[16], *suffix;

	pp_read_line(link.speed.text, sizeof(link.speed.text),
		     "%s" PP_PCI_DEVICES "/%s/current_link_speed", root, address);
	suffix = strstr(link.speed.text, " PCIe");
	if (suffix)
		*suffix = '\0';
	if (pp_read_line(width, sizeof(width), "%s" PP_PCI_DEVICES "/%s/current_link_width", root,
			 address))
		link.width = pp_known(strtol(width, NULL, 10));
	for (int i = 0; i < PP_AER_SEVERITIES; i++)
		link.errors[i] = read_error_count(root, address, pp_aer_severities[i]);
	return link;
}
