// SPDX-License-Identifier: MIT
/* Every PCI function: its place in the tree, its ACS setting and its IOMMU domain. */
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/pci_regs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pci.h"
#include "base/sysfs.h"
#include "read.h"

#define MAX_CAPABILITIES ((PCI_CFG_SPACE_EXP_SIZE - PCI_CFG_SPACE_SIZE) / 8)

/* Without CAP_SYS_ADMIN, reads end after 64 bytes. */
static int find_acs_control(int config)
{
	off_t at = PCI_CFG_SPACE_SIZE;
	uint16_t control;
	uint32_t header;

	for (int i = 0; i < MAX_CAPABILITIES && at >= PCI_CFG_SPACE_SIZE; i++) {
		if (pread(config, &header, sizeof(header), at) != sizeof(header))
			return -1;
		header = le32toh(header);
		if (header == UINT32_MAX) /* the device does not answer */
			return -1;
		if (PCI_EXT_CAP_ID(header) == PCI_EXT_CAP_ID_ACS)
			return pread(config, &control, 2, at + PCI_ACS_CTRL) == 2 ?
				       le16toh(control) :
				       -1;
		at = PCI_EXT_CAP_NEXT(header);
	}
	return 0;
}

static int read_acs(const char *directory)
{
	char path[PATH_MAX];
	struct stat status;
	int config, control;

	snprintf(path, sizeof(path), "%s/config", directory);
	config = open(path, O_RDONLY | O_CLOEXEC);
	if (config < 0)
		return -1;
	if (!fstat(config, &status) && status.st_size == PCI_CFG_SPACE_SIZE)
		control = 0;
	else
		control = find_acs_control(config);
	close(config);
	return control;
}

static int read_iommu_group(const char *directory)
{
	char group[16];

	if (!pp_read_link_name(group, sizeof(group), "%s/iommu_group", directory))
		return -1;
	return (int)strtol(group, NULL, 10);
}

/* Its real path is the root bus, each bridge, then itself. Under VMD a root bus comes midway. */
static void read_place(const struct pp_machine *facts, struct pp_function *function,
		       const char *directory)
{
	char real[PATH_MAX], *rest = real, *part;
	const struct pp_function *above;

	if (!realpath(directory, real))
		return;
	while ((part = strsep(&rest, "/")) && rest) {
		above = pp_find_function(facts, part);
		if (above) {
			function->bridge = above;
		} else if (!strncmp(part, "pci", 3) && strchr(part, ':')) {
			snprintf(function->root_bus.text, sizeof(function->root_bus.text), "%s",
				 part);
			function->bridge = NULL;
		}
	}
}

static void read_function(const struct pp_machine *facts, struct pp_function *function)
{
	struct pp_pci_ids ids = pp_pci_ids(facts->root, function->address.text);
	char directory[PATH_MAX], node[16];

	snprintf(directory, sizeof(directory), "%s" PP_PCI_DEVICES "/%s", facts->root,
		 function->address.text);
	function->vendor = ids.vendor;
	function->device = ids.device;
	function->class = ids.class;
	function->acs = read_acs(directory);
	pp_read_line(node, sizeof(node), "%s/numa_node", directory);
	function->numa_node = (int)strtol(node, NULL, 10);
	function->driver = pp_pci_driver_under(facts->root, function->address.text);
	function->iommu_group = read_iommu_group(directory);
	function->iommu = pp_pci_iommu(facts->root, function->address.text);
	read_place(facts, function, directory);
}

static void read_drivers(struct pp_machine *facts)
{
	glob_t found;
	size_t count = pp_find(facts, &found, "/sys/bus/pci/drivers/*");

	for (size_t i = 0; i < count; i++)
		pp_append(facts->pci_drivers, sizeof(facts->pci_drivers), " %s ",
			  basename(found.gl_pathv[i]));
	globfree(&found);
}

int pp_read_functions(struct pp_machine *facts)
{
	glob_t found;
	size_t count = pp_find(facts, &found, PP_PCI_DEVICES "/*");

	facts->functions = calloc(count + 1, sizeof(*facts->functions));
	for (size_t i = 0; facts->functions && i < count; i++)
		if (pp_is_pci_address(basename(found.gl_pathv[i]),
				      &facts->functions[facts->function_count].address))
			facts->function_count++;
	globfree(&found);
	if (!facts->functions)
		return pp_no_memory();

	qsort(facts->functions, facts->function_count, sizeof(*facts->functions),
	      pp_compare_functions);
	for (size_t i = 0; i < facts->function_count; i++)
		read_function(facts, &facts->functions[i]);
	read_drivers(facts);
	return 0;
}
