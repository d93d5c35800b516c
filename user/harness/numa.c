// SPDX-License-Identifier: MIT
/* By physical address, since get_mempolicy() cannot see through most exporters' mappings. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "numa.h"
#include "base/sysfs.h"

#define MEMORY "/sys/devices/system/memory"

struct pp_optional pp_numa_node(const struct pp_table *table, uint64_t offset)
{
	const struct peerprobe_run *run = pp_table_find(table, offset);
	char line[32], pattern[96] = "/sys/devices/system/node/node[0-9]*";
	struct pp_optional node = {};
	uint64_t block_size;
	glob_t nodes;

	if (!run || run->place != PEERPROBE_PLACE_RAM)
		return node;
	/* Without memory hotplug there are no blocks, and only a lone node is an answer. */
	pp_read_line(line, sizeof(line), MEMORY "/block_size_bytes");
	block_size = strtoull(line, NULL, 16);
	if (block_size)
		snprintf(pattern, sizeof(pattern), MEMORY "/memory%llu/node[0-9]*",
			 (run->physical + (offset - run->offset)) / block_size);
	if (glob(pattern, 0, NULL, &nodes))
		return node;
	if (nodes.gl_pathc == 1)
		node = pp_known(strtol(basename(nodes.gl_pathv[0]) + strlen("node"), NULL, 10));
	globfree(&nodes);
	return node;
}
