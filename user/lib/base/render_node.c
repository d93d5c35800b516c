// SPDX-License-Identifier: MIT
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "pci.h"
#include "render_node.h"

bool pp_render_node_at(size_t index, struct pp_render_node *node)
{
	glob_t all = {};
	bool found = !glob("/sys/class/drm/renderD*", 0, NULL, &all) && index < all.gl_pathc;

	if (found) {
		snprintf(node->path.text, sizeof(node->path.text), "/dev/dri/%s",
			 basename(all.gl_pathv[index]));
		node->address = pp_pci_parent(all.gl_pathv[index]);
	}
	globfree(&all);
	return found;
}
