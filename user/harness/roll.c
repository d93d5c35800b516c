// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/pci.h"
#include "base/render_node.h"
#include "roll.h"

/*
 * The kernel removes the link before it calls the driver's remove(), so it is gone by the time
 * that anything fails. A new binding gets a new inode. 0 if there is none.
 */
static uint64_t binding_of(const char *address)
{
	struct stat status;
	char path[128];

	snprintf(path, sizeof(path), PP_PCI_DEVICES "/%s/driver", address);
	return lstat(path, &status) ? 0 : status.st_ino;
}

void pp_roll_add(struct pp_roll *roll, const char *address)
{
	uint64_t binding = binding_of(address);

	if (!binding || roll->count == PP_ROLL_SIZE)
		return;
	snprintf(roll->entries[roll->count].address.text, sizeof(struct pp_text), "%s", address);
	roll->entries[roll->count++].binding = binding;
}

void pp_roll_take(struct pp_roll *roll)
{
	struct pp_render_node node;

	roll->count = 0;
	for (size_t i = 0; pp_render_node_at(i, &node); i++)
		pp_roll_add(roll, node.address.text);
}

bool pp_roll_misses(const struct pp_roll *roll, const char *address)
{
	for (size_t i = 0; i < roll->count; i++)
		if (!strcmp(roll->entries[i].address.text, address))
			return binding_of(address) != roll->entries[i].binding;
	return false;
}
