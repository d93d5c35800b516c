// SPDX-License-Identifier: MIT
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "candidates.h"
#include "module.h"
#include "base/pci.h"
#include "base/sysfs.h"

#define PCI_CLASS_DISPLAY 0x03
#define PCI_CLASS_BRIDGE 0x06

static const char *const patterns[] = {
	[PP_PEER_CHANNEL] = "/sys/class/dma/*",
	[PP_PEER_NIC] = "/sys/class/infiniband/*",
	[PP_PEER_FUNCTION] = PP_PCI_DEVICES "/*",
};

/* A bridge does no DMA, and a GPU is no peer of itself. Either can still be named. */
static bool is_likely_peer(const char *address)
{
	struct pp_text driver = pp_pci_driver(address);
	unsigned long class;
	char line[16];

	pp_read_line(line, sizeof(line), PP_PCI_DEVICES "/%s/class", address);
	class = strtoul(line, NULL, 16) >> 16;
	return class != PCI_CLASS_DISPLAY && class != PCI_CLASS_BRIDGE && *driver.text;
}

static int add_matches(struct pp_candidates *list, enum pp_peer_type type)
{
	struct pp_candidate *items;
	glob_t found;

	if (glob(patterns[type], 0, NULL, &found))
		return 0;
	items = reallocarray(list->items, list->count + found.gl_pathc, sizeof(*items));
	if (items)
		list->items = items;

	for (size_t i = 0; items && i < found.gl_pathc; i++) {
		struct pp_candidate candidate = { type, "", pp_pci_parent(found.gl_pathv[i]) };

		snprintf(candidate.name, sizeof(candidate.name), "%s", basename(found.gl_pathv[i]));
		/* Software NICs such as rxe have no PCI function. */
		if (*candidate.address.text &&
		    (type != PP_PEER_FUNCTION || is_likely_peer(candidate.address.text)))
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

int pp_candidates_list(struct pp_candidates *list)
{
	*list = (struct pp_candidates){};
	for (size_t type = 0; type < ARRAY_SIZE(patterns); type++) {
		int err = add_matches(list, type);

		if (err) {
			free(list->items);
			return err;
		}
	}
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare);
	return 0;
}

static int unknown_peer(const struct pp_candidates *list, const char *name)
{
	char valid[256] = "";

	for (size_t i = 0, shown = 0; i < list->count && shown < 8; i++)
		if (list->items[i].type != PP_PEER_FUNCTION && ++shown)
			pp_append(valid, sizeof(valid), "%s, ", list->items[i].name);
	return pp_fail(-ENOENT, "unknown peer '%s'; choose %s%sa PCI address from 'lspci -D'", name,
		       valid, *valid ? "or " : "");
}

/* An address stands for the first of its channels that works, or else for the function. */
static int open_address(const struct pp_candidates *list, struct pp_text address,
			struct peerprobe_peer **peer)
{
	struct pp_candidate function = { PP_PEER_FUNCTION, "", address };

	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].address.text, address.text) &&
		    !pp_peer_open_candidate(&list->items[i], peer))
			return 0;

	snprintf(function.name, sizeof(function.name), "%s", address.text);
	return pp_peer_open_candidate(&function, peer);
}

static int open_named(const struct pp_candidates *list, const char *name,
		      struct peerprobe_peer **peer)
{
	struct pp_text address;
	char vendor[16];

	if (pp_is_pci_address(name, &address) &&
	    pp_read_line(vendor, sizeof(vendor), PP_PCI_DEVICES "/%s/vendor", address.text))
		return open_address(list, address, peer);
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i].name, name))
			return pp_peer_open_candidate(&list->items[i], peer);
	return unknown_peer(list, name);
}

static int open_best(const struct pp_candidates *list, const char *gpu,
		     struct peerprobe_peer **chosen)
{
	unsigned int best_distance = UINT_MAX;
	struct peerprobe_peer *best = NULL;

	for (size_t i = 0; i < list->count; i++) {
		const struct pp_candidate *candidate = &list->items[i];
		struct peerprobe_peer *peer;
		unsigned int distance;

		if (best && best->dma && candidate->type != PP_PEER_CHANNEL)
			break;
		if (!strcmp(candidate->address.text, gpu) ||
		    (best && !strcmp(candidate->address.text, best->id.address.text)) ||
		    pp_peer_open_candidate(candidate, &peer))
			continue;

		/* As unsigned, unreachable sorts last. */
		distance = pp_peer_distance(peer, gpu);
		if (best && distance >= best_distance) {
			peerprobe_peer_close(peer);
			continue;
		}
		peerprobe_peer_close(best);
		best = peer;
		best_distance = distance;
	}
	if (!best)
		return pp_fail(-ENOENT, "no device here can be a peer; %s",
			       "enable a DMA engine, or load the driver of a NIC or NVMe drive");
	best->chosen_because = best->dma ? "the nearest DMA channel" :
					   "no DMA channel is free; the nearest device";
	*chosen = best;
	return 0;
}

int peerprobe_peer_open(const char *name, const char *gpu, struct peerprobe_peer **peer)
{
	struct pp_candidates list;
	struct pp_text address = {};
	int err = gpu && *gpu ? pp_parse_pci_address(gpu, &address) : 0;

	/* First, since the search takes any failure for an unsuitable device. */
	err = err ?: pp_module_check();
	err = err ?: pp_candidates_list(&list);
	if (err)
		return err;
	err = name ? open_named(&list, name, peer) : open_best(&list, address.text, peer);
	free(list.items);
	return err;
}

int peerprobe_peer_list(size_t index, char name[PEERPROBE_NAME_SIZE])
{
	struct pp_candidates list;
	size_t seen = 0;
	int err = pp_candidates_list(&list);

	if (err)
		return err;
	for (size_t i = 0; i < list.count && seen <= index; i++)
		if (list.items[i].type != PP_PEER_FUNCTION && seen++ == index)
			snprintf(name, PEERPROBE_NAME_SIZE, "%s", list.items[i].name);
	free(list.items);
	return seen > index ? 0 : pp_fail(-ENOENT, "there are only %zu channels and NICs", seen);
}
