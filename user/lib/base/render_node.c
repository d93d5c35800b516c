// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include <drm.h>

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

int pp_render_node_open(const char *address)
{
	struct pp_render_node node;

	for (size_t i = 0; *address && pp_render_node_at(i, &node); i++)
		if (!strcmp(node.address.text, address))
			return open(node.path.text, O_RDWR | O_CLOEXEC);
	return -1;
}

int pp_drm_call(int node, unsigned long number, void *request)
{
	int result;

	do
		result = ioctl(node, number, request);
	while (result && (errno == EINTR || errno == EAGAIN));
	return result;
}

struct pp_text pp_drm_driver(int node)
{
	struct pp_text name = {};
	struct drm_version version = { .name_len = sizeof(name.text) - 1, .name = name.text };

	pp_drm_call(node, DRM_IOCTL_VERSION, &version);
	return name;
}
