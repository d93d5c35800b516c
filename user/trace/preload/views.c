// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "views.h"

static uint64_t scan(uint64_t address, void (*count)(uint64_t inode))
{
	FILE *maps = fopen("/proc/self/maps", "re");
	uint64_t start, end, inode, found = 0;
	char *line = NULL;
	size_t size;

	while (maps && getline(&line, &size, maps) > 0) {
		if (!strstr(line, " /dmabuf:") ||
		    sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %*s %*s %" SCNu64, &start, &end,
			   &inode) != 3)
			continue;
		if (address >= start && address < end)
			found = inode;
		if (count)
			count(inode);
	}
	free(line);
	if (maps)
		fclose(maps);
	return found;
}

void views_count(void (*count)(uint64_t inode))
{
	scan(0, count);
}

uint64_t views_find(uint64_t address)
{
	return scan(address, NULL);
}
