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

uint64_t pp_pci_memory_bar_size(const char *address)
{
	char path[PATH_MAX], line[128];
	uint64_t largest = 0;
	FILE *resources;

	snprintf(path, sizeof(path), PP_PCI_DEVICES "/%s/resource", address);
	resources = fopen(path, "re");
	if (!resources)
		return 0;
	for (int bar = 0; bar < STANDARD_BARS && fgets(line, sizeof(line), resources); bar++) {
		char *next = line;
		uint64_t start = strtoull(next, &next, 16);
		uint64_t end = strtoull(next, &next, 16);

		if (strtoull(next, NULL, 16) & IORESOURCE_PREFETCH)
			largest = pp_max(largest, end - start + 1);
	}
	fclose(resources);
	return largest;
}

struct pp_text pp_pci_parent(const char *path)
{
	struct pp_text address = {};
	char real[PATH_MAX], *slash;

	if (!realpath(path, real))
		return address;
	while ((slash = strrchr(real, '/')) && pp_parse_pci_address(slash + 1, &address))
		*slash = '\0';
	return address;
}

/* Only the domain varies in width. */
int pp_pci_compare(const char *a, const char *b)
{
	return (int)strlen(a) - (int)strlen(b) ?: strcmp(a, b);
}
