// SPDX-License-Identifier: MIT
/* Which GPUs and peers to look at. */
#include <limits.h>
#include <string.h>

#include "path.h"

static bool is_address_of(const char *name, const struct pp_function *function)
{
	struct pp_text address;

	return pp_is_pci_address(name, &address) && !strcmp(address.text, function->address.text);
}

/* A tile stands for its card, whose BAR and routes it shares. */
static bool names_gpu(const struct pp_machine *facts, const char *name,
		      const struct pp_gpu_facts *gpu)
{
	for (size_t i = 0; i < facts->runtime.count; i++)
		if (!strcasecmp(name, facts->runtime.devices[i].name.text))
			return is_address_of(facts->runtime.devices[i].address.text,
					     pp_function_of(facts, gpu));
	return !strcasecmp(name, gpu->info.name.text) ||
	       is_address_of(name, pp_function_of(facts, gpu));
}

static int keep_gpu(struct pp_machine *facts, const char *name)
{
	char valid[384] = "";

	for (size_t i = 0; i < facts->gpu_count; i++) {
		if (names_gpu(facts, name, &facts->gpus[i])) {
			facts->gpus[0] = facts->gpus[i];
			facts->gpus[0].info.chosen_because = "it was named";
			facts->gpu_count = 1;
			return 0;
		}
		pp_append(valid, sizeof(valid), "%s%s", i ? ", " : "",
			  facts->gpus[i].info.name.text);
	}
	if (!*valid)
		return pp_fail(-ENOENT, "unknown GPU '%s'; there is none, so leave out --device",
			       name);
	return pp_fail(-ENOENT, "unknown GPU '%s'; choose from: %s", name, valid);
}

static int hindrance(const struct pp_peer_facts *peer)
{
	return peer->id.quarantined ? 2 : peer->busy;
}

/* The channels of one engine share their routes, so the first that is free stands for all. */
static struct pp_peer_facts *best_at(struct pp_machine *facts, struct pp_peer_facts *first)
{
	struct pp_peer_facts *best = first;

	for (struct pp_peer_facts *peer = first; peer < facts->peers + facts->peer_count; peer++)
		if (peer->function == first->function && peer->id.type == first->id.type &&
		    hindrance(peer) < hindrance(best))
			best = peer;
	return best;
}

static bool names_card(const struct pp_machine *facts, const char *name,
		       const struct pp_peer_facts *card)
{
	struct pp_gpu_facts gpu = { .info.address = card->id.address };

	pp_append(gpu.info.name.text, sizeof(gpu.info.name.text), "%.*s",
		  (int)strcspn(card->id.name, "."), card->id.name);
	return names_gpu(facts, name, &gpu);
}

/* A card's address means the card, and not its bare function. */
static struct pp_peer_facts *find_peer(struct pp_machine *facts, const char *name)
{
	struct pp_peer_facts *end = facts->peers + facts->peer_count;

	for (struct pp_peer_facts *peer = facts->peers; peer < end; peer++)
		if (peer->id.type == PP_PEER_GPU && names_card(facts, name, peer))
			return peer;
	for (struct pp_peer_facts *peer = facts->peers; peer < end; peer++) {
		if (is_address_of(name, peer->function))
			return best_at(facts, peer);
		if (!strcmp(name, peer->id.name))
			return peer;
	}
	return NULL;
}

/* A card is no peer of itself, and so is offered only if there is another. */
static int unknown_peer(const struct pp_machine *facts, const char *name)
{
	struct pp_candidates valid = facts->candidates;
	bool offers_card = false;

	for (size_t i = 0; i < facts->peer_count; i++)
		offers_card |= facts->peers[i].id.type == PP_PEER_GPU &&
			       pp_has_any_route(facts, &facts->peers[i]);
	while (!offers_card && valid.count && valid.items[valid.count - 1].type == PP_PEER_GPU)
		valid.count--;
	return pp_unknown_peer(&valid, name);
}

static int choose_named_peer(struct pp_machine *facts, const char *name)
{
	struct pp_peer_facts *peer = find_peer(facts, name);

	if (!peer)
		return unknown_peer(facts, name);
	peer->chosen_because = "it was named";
	facts->named_peer = peer;
	return 0;
}

static void choose_cards(struct pp_machine *facts)
{
	for (size_t i = 0; i < facts->peer_count; i++) {
		struct pp_peer_facts *peer = &facts->peers[i];

		if (peer->id.type == PP_PEER_GPU && !peer->id.unlikely &&
		    pp_has_any_route(facts, peer))
			peer->chosen_because = "another card";
	}
}

static bool choose_engines_and_nics(struct pp_machine *facts)
{
	const struct pp_function *previous = NULL;

	for (size_t i = 0; i < facts->peer_count; i++) {
		struct pp_peer_facts *peer = &facts->peers[i];

		if (peer->id.unlikely)
			continue;
		if (peer->id.type == PP_PEER_NIC)
			peer->chosen_because = "an RDMA NIC";
		else if (peer->id.type == PP_PEER_CHANNEL && peer->function != previous)
			best_at(facts, peer)->chosen_because = "a DMA engine";
		else
			continue;
		previous = peer->function;
	}
	return previous;
}

static void choose_nearest_function(struct pp_machine *facts, const struct pp_function *gpu)
{
	struct pp_peer_facts *best = NULL;
	int best_rank = INT_MAX;

	for (size_t i = 0; i < facts->peer_count; i++) {
		const struct pp_function *function = facts->peers[i].function;
		struct pp_path path;
		int rank;

		if (function == gpu || facts->peers[i].id.unlikely || pp_is_vfio(function) ||
		    facts->peers[i].id.type == PP_PEER_GPU)
			continue;
		path = pp_path_between(facts, gpu, function);
		rank = path.distance + (path.allowed == PP_NO) * 2 * PP_MAX_PATH;
		if (rank < best_rank) {
			best = &facts->peers[i];
			best_rank = rank;
		}
	}
	if (best)
		best->chosen_because = "no DMA channel or RDMA NIC can be used; the nearest device";
}

int pp_machine_choose(struct pp_machine *facts, const char *gpu, const char *peer)
{
	int err = gpu ? keep_gpu(facts, gpu) : 0;

	if (err || peer)
		return err ?: choose_named_peer(facts, peer);
	choose_cards(facts);
	if (choose_engines_and_nics(facts))
		return 0;
	for (size_t i = 0; i < facts->gpu_count; i++)
		if (!facts->gpus[i].info.integrated)
			choose_nearest_function(facts, pp_function_of(facts, &facts->gpus[i]));
	return 0;
}
