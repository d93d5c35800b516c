// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "candidates.h"
#include "choose.h"
#include "module.h"
#include "module_movers.h"
#include "session.h"

/* Every mover, the best first. The last can drive any device. */
static const struct pp_mover *const movers[] = { &pp_dma_mover, &pp_cpu_mover, NULL };

const struct pp_mover *pp_choose_mover(enum pp_peer_type type, enum pp_engine engine)
{
	const struct pp_mover *chosen = NULL;

	for (size_t i = 0; movers[i]; i++)
		if (movers[i]->peer_types & 1U << type && (!chosen || movers[i]->engine == engine))
			chosen = movers[i];
	return chosen;
}

int pp_peer_open_candidate(const struct pp_candidate *candidate, enum pp_engine engine,
			   struct peerprobe_peer **peer)
{
	return pp_need_unquarantined(candidate) ?:
		       pp_peer_create(candidate, pp_choose_mover(candidate->type, engine),
				      &pp_table_witness, peer);
}

/* An address stands for the first of its channels that works, or else for the function. */
static int open_named(const struct pp_candidates *list, const char *name, enum pp_engine engine,
		      struct peerprobe_peer **peer)
{
	struct pp_text address = {};
	int err = 1;

	pp_is_pci_address(name, &address);
	for (size_t i = 0; err && i < list->count; i++)
		if (!strcmp(list->items[i].name, name) ||
		    !strcmp(list->items[i].address.text, address.text))
			err = pp_peer_open_candidate(&list->items[i], engine, peer);
	return err > 0 ? pp_unknown_peer(list, name) : err;
}

static const char *reason_for(const struct peerprobe_peer *best, const struct pp_candidates *list)
{
	bool is_channel = best->id.type == PP_PEER_CHANNEL;

	for (size_t i = 0; i < list->count; i++)
		if (list->items[i].quarantined)
			return is_channel ?
				       "the nearest DMA channel whose engine has not hung" :
				       "a DMA engine has hung (see doctor); the nearest device";
	return is_channel ? "the nearest DMA channel" :
			    "no DMA channel is free; the nearest device";
}

static int open_best(const struct pp_candidates *list, const char *gpu, enum pp_engine engine,
		     struct peerprobe_peer **chosen)
{
	unsigned int best_distance = UINT_MAX;
	struct peerprobe_peer *best = NULL;

	for (size_t i = 0; i < list->count; i++) {
		const struct pp_candidate *candidate = &list->items[i];
		struct peerprobe_peer *peer;
		unsigned int distance;

		if (best && best->id.type == PP_PEER_CHANNEL && candidate->type != PP_PEER_CHANNEL)
			break;
		if (candidate->unlikely || !strcmp(candidate->address.text, gpu) ||
		    (best && !strcmp(candidate->address.text, best->id.address.text)) ||
		    pp_peer_open_candidate(candidate, engine, &peer))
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
	best->chosen_because = reason_for(best, list);
	*chosen = best;
	return 0;
}

int pp_peer_open(const char *name, const char *gpu, enum pp_engine engine,
		 struct peerprobe_peer **peer)
{
	struct pp_candidates list;
	struct pp_text address = {};
	int err = gpu && *gpu ? pp_parse_pci_address(gpu, &address) : 0;

	/* First, since the search takes any failure for an unsuitable device. */
	err = err ?: pp_module_check();
	err = err ?: pp_candidates_list("", &list);
	if (err)
		return err;
	err = name ? open_named(&list, name, engine, peer) :
		     open_best(&list, address.text, engine, peer);
	free(list.items);
	return err;
}

int peerprobe_peer_open(const char *name, const char *gpu, struct peerprobe_peer **peer)
{
	return pp_peer_open(name, gpu, PP_ENGINE_NONE, peer);
}
