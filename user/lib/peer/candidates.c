// SPDX-License-Identifier: MIT
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pci.h"
#include "base/sysfs.h"
#include "base/wording.h"
#include "candidates.h"

#define CLASS_AUDIO 0x0401
#define CLASS_HD_AUDIO 0x0403
#define QUARANTINED "/sys/class/misc/peerprobe/quarantined"

static const char *const patterns[] = {
	[PP_PEER_CHANNEL] = "/sys/class/dma/*",
	[PP_PEER_NIC] = "/sys/class/infiniband/*",
	[PP_PEER_FUNCTION] = PP_PCI_DEVICES "/*",
};

/*
 * A bridge does no DMA, a GPU is no peer of itself, and a device needs a driver. Audio is often a
 * graphics card's, which a virtual machine may show anywhere.
 */
static bool is_unlikely_peer(const char *root, const char *address)
{
	unsigned int class = pp_pci_ids(root, address).class;

	return class >> 8 == PP_BASE_CLASS_DISPLAY || class >> 8 == PP_BASE_CLASS_BRIDGE ||
	       class == CLASS_AUDIO || class == CLASS_HD_AUDIO ||
	       !pp_pci_driver_under(root, address).text[0];
}

/* They are nearer than any real peer, and have a route even where the kernel refuses all others. */
static void mark_parts_of_cards(const char *root, struct pp_candidates *list)
{
	struct pp_candidate *end = list->items + list->count;

	for (const struct pp_candidate *gpu = list->items; gpu < end; gpu++) {
		if (pp_pci_ids(root, gpu->address.text).class >> 8 != PP_BASE_CLASS_DISPLAY)
			continue;
		for (struct pp_candidate *other = list->items; other < end; other++)
			if (!other->unlikely && other->type == PP_PEER_FUNCTION)
				other->unlikely = pp_pci_is_on_card(root, other->address.text,
								    gpu->address.text);
	}
}

/* What hangs one channel is likely to hang its whole engine. */
static void mark_engine(struct pp_candidates *list, struct pp_candidate *channel)
{
	channel->quarantined = true;
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].address.text, channel->address.text))
			list->items[i].unlikely = true;
}

static void mark_quarantined(const char *root, struct pp_candidates *list)
{
	char path[PATH_MAX], name[sizeof(list->items->name)];
	FILE *names;

	snprintf(path, sizeof(path), "%s" QUARANTINED, root);
	names = fopen(path, "re");
	if (!names)
		return;
	while (fgets(name, sizeof(name), names)) {
		*strchrnul(name, '\n') = '\0';
		for (size_t i = 0; i < list->count; i++)
			if (!strcmp(list->items[i].name, name))
				mark_engine(list, &list->items[i]);
	}
	fclose(names);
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
				     is_unlikely_peer(root, candidate.address.text);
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
	if (!list->count)
		return 0;
	qsort(list->items, list->count, sizeof(*list->items), compare);
	mark_parts_of_cards(root, list);
	mark_quarantined(root, list);
	return 0;
}

int pp_unknown_peer(const struct pp_candidates *list, const char *name)
{
	char valid[256] = "", type[32];
	bool is_software = pp_read_line(type, sizeof(type), "/sys/class/infiniband/%s/node_type",
					name);

	for (size_t i = 0, shown = 0; i < list->count && shown < 12; i++)
		if (list->items[i].type != PP_PEER_FUNCTION && !list->items[i].quarantined &&
		    ++shown)
			pp_append(valid, sizeof(valid), "%s, ", list->items[i].name);
	return pp_fail(-ENOENT, "%s '%s'%s; choose %s%sa PCI address from 'lspci -D'",
		       is_software ? "the RDMA device" : "unknown peer", name,
		       is_software ? " is software, and has no PCI function" : "", valid,
		       *valid ? "or " : "");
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
	if (seen > index)
		return 0;
	return pp_fail(-ENOENT, "there %s only %s", seen == 1 ? "is" : "are",
		       pp_counted(seen, "channel or NIC", "channels and NICs").text);
}
