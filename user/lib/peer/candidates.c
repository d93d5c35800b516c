// SPDX-License-Identifier: MIT
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pci.h"
#include "base/sysfs.h"
#include "candidates.h"

#define PCI_CLASS_DISPLAY 0x03
#define PCI_CLASS_BRIDGE 0x06

static const char *const patterns[] = {
	[PP_PEER_CHANNEL] = "/sys/class/dma/*",
	[PP_PEER_NIC] = "/sys/class/infiniband/*",
	[PP_PEER_FUNCTION] = PP_PCI_DEVICES "/*",
};

/* A bridge does no DMA, a GPU is no peer of itself, and a device needs a driver. */
static bool is_unlikely_peer(const char *directory)
{
	unsigned long class;
	char line[16];

	pp_read_line(line, sizeof(line), "%s/class", directory);
	class = strtoul(line, NULL, 16) >> 16;
	return class == PCI_CLASS_DISPLAY || class == PCI_CLASS_BRIDGE ||
	       !pp_read_link_name(line, sizeof(line), "%s/driver", directory);
}

static int add_matches(const char *root, struct pp_candidates *list, enum pp_peer_type type)
{
	struct pp_candidate *items;
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s%s", root, patterns[type]);
	if (glob(pattern, 0, NULL, &found))
		return 0;
	items = reallocarray(list->items, list->count + found.gl_pathc, sizeof(*items));
	if (items)
		list->items = items;

	for (size_t i = 0; items && i < found.gl_pathc; i++) {
		struct pp_candidate candidate = { type, "", pp_pci_parent(found.gl_pathv[i]) };

		snprintf(candidate.name, sizeof(candidate.name), "%s", basename(found.gl_pathv[i]));
		candidate.unlikely = type == PP_PEER_FUNCTION &&
				     is_unlikely_peer(found.gl_pathv[i]);
		/* Software NICs such as rxe have no PCI function. */
		if (*candidate.address.text)
			items[list->count++] = candidate;
	}
	globfree(&found);
	return items ? 0 : pp_no_memory();
}

static int compare(const void *left, const void *right)
{
	const struct pp_candidate *a = left, *b = right;
	int order = (b->type == PP_PEER_CHANNEL) - (a->type == PP_PEER_CHANNEL);

	order = order ?: pp_pci_compare(a->address.text, b->address.text);
	order = order ?: (int)a->type - (int)b->type;
	return order ?: strverscmp(a->name, b->name);
}

int pp_candidates_list(const char *root, struct pp_candidates *list)
{
	*list = (struct pp_candidates){};
	for (size_t type = 0; type < ARRAY_SIZE(patterns); type++) {
		int err = add_matches(root, list, type);

		if (err) {
			free(list->items);
			return err;
		}
	}
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare);
	return 0;
}

int pp_unknown_peer(const struct pp_candidates *list, const char *name)
{
	char valid[256] = "";

	for (size_t i = 0, shown = 0; i < list->count && shown < 8; i++)
		if (list->items[i].type != PP_PEER_FUNCTION && ++shown)
			pp_append(valid, sizeof(valid), "%s, ", list->items[i].name);
	return pp_fail(-ENOENT, "unknown peer '%s'; choose %s%sa PCI address from 'lspci -D'", name,
		       valid, *valid ? "or " : "");
}

int peerprobe_peer_list(size_t index, char name[PEERPROBE_NAME_SIZE])
{
	struct pp_candidates list;
	size_t seen = 0;
	int err = pp_candidates_list("", &list);

	if (err)
		return err;
	for (size_t i = 0; i < list.count && seen <= index; i++)
		if (list.items[i].type != PP_PEER_FUNCTION && seen++ == index)
			snprintf(name, PEERPROBE_NAME_SIZE, "%s", list.items[i].name);
	free(list.items);
	return seen > index ? 0 : pp_fail(-ENOENT, "there are only %zu channels and NICs", seen);
}
