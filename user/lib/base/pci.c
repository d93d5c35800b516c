// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pci.h"
#include "sysfs.h"

#define STANDARD_BARS 6
#define IORESOURCE_PREFETCH 0x2000

struct pp_text pp_pci_driver(const char *address)
{
	struct pp_text driver;

	pp_read_link_name(driver.text, sizeof(driver.text), PP_PCI_DEVICES "/%s/driver", address);
	return driver;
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

uint64_t pp_pci_memory_bar_size(const char *root, const char *address)
{
	struct bar bars[STANDARD_BARS];
	uint64_t largest = 0;

	read_bars(root, address, bars);
	for (int i = 0; i < STANDARD_BARS; i++)
		if (bars[i].start && bars[i].flags & IORESOURCE_PREFETCH)
			largest = pp_max(largest, bars[i].end - bars[i].start + 1);
	return largest;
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
