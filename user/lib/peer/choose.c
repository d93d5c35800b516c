// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/pci.h"
#include "base/render_node.h"
#include "candidates.h"
#include "choose.h"
#include "module.h"
#include "module_movers.h"
#include "own_movers.h"
#include "session.h"
#include "trial.h"

#define EVERY_ENGINE (~0U)
#define MODULES_ENGINES (1U << PP_ENGINE_DMA | 1U << PP_ENGINE_CPU)

/* Every mover, the best first. The last can drive any device. */
static const struct {
	const struct pp_mover *mover;
	const char *lack; /* follows the name of a device that it cannot drive */
	const char *shortage;
	const char *chosen_because;
} movers[] = {
	{ &pp_dma_mover, "has no DMA channel",
	  "no DMA channel is free; 'peerprobe doctor' says how to get one",
	  "the nearest DMA channel" },
	{ &pp_rdma_mover, "is no RDMA NIC", "there is no RDMA NIC; load its driver",
	  "the nearest RDMA NIC that works" },
	{ &pp_gpu_mover, "is no GPU of Level Zero's",
	  "Level Zero has no second card; see 'peerprobe doctor'", "the nearest other GPU" },
	{ &pp_cpu_mover, NULL,
	  "no device here can be a peer; enable a DMA engine, or load the driver of a NIC or NVMe drive",
	  "no device can move the data; the nearest one" },
};

struct search {
	const char *name; /* or NULL */
	struct pp_text gpu;
	struct pp_candidates list;
	struct peerprobe_peer *best;
	unsigned int best_distance;
	bool best_was_refused; /* by the GPU's driver, when it tried to import VRAM */
	/* The failure that is most worth telling. */
	int err;
	char message[512];
};

static bool can_drive(const struct pp_mover *mover, enum pp_peer_type type)
{
	return mover->peer_types & 1U << type;
}

const struct pp_mover *pp_choose_mover(enum pp_peer_type type, enum pp_engine engine)
{
	for (size_t i = 0; i < ARRAY_SIZE(movers); i++)
		if (can_drive(movers[i].mover, type) &&
		    (!engine || movers[i].mover->engine == engine))
			return movers[i].mover;
	return NULL;
}

int pp_peer_open_candidate(const struct pp_candidate *candidate, enum pp_engine engine,
			   struct peerprobe_peer **peer)
{
	const struct pp_mover *mover = pp_choose_mover(candidate->type, engine);
	int err = pp_need_unquarantined(candidate);

	if (err || !mover->attaches_itself)
		return err ?: pp_peer_create(candidate, mover, &pp_table_witness, peer);
	err = pp_peer_create(candidate, mover, &pp_accounting_witness, peer);
	if (err)
		return err;
	if (pp_session_open(*peer))
		pp_session_close(*peer);
	else
		(*peer)->witness = &pp_table_witness;
	return 0;
}

static void keep_failure(struct search *search, int err)
{
	if (search->err)
		return;
	search->err = err;
	snprintf(search->message, sizeof(search->message), "%s", peerprobe_error());
}

/* A card's name stands for its first tile. */
static bool is_named(const struct pp_candidate *candidate, const char *name)
{
	size_t card = strcspn(candidate->name, ".");
	struct pp_text address = {};

	if (pp_is_pci_address(name, &address))
		return !strcmp(candidate->address.text, address.text);
	if (candidate->type != PP_PEER_GPU)
		return !strcmp(candidate->name, name);
	return !strcasecmp(candidate->name, name) ||
	       (strlen(name) == card && !strncasecmp(candidate->name, name, card));
}

static int need_other_card(const struct search *search, const struct pp_candidate *candidate)
{
	if (candidate->type != PP_PEER_GPU ||
	    strcmp(candidate->address.text, search->gpu.text) != 0)
		return 0;
	return pp_fail(-EOPNOTSUPP, "%s is %s, and so is no PCIe peer of it; %s", candidate->name,
		       strchr(candidate->name, '.') ? "a tile of the card whose memory is tested" :
						      "the card whose memory is tested",
		       "name two cards with --device and --peer");
}

/* An address stands for the first of its devices that works. */
static void try_named(struct search *search, const struct pp_mover *mover)
{
	for (size_t i = 0; !search->best && i < search->list.count; i++) {
		const struct pp_candidate *candidate = &search->list.items[i];
		int err;

		if (!can_drive(mover, candidate->type) || !is_named(candidate, search->name))
			continue;
		err = need_other_card(search, candidate) ?:
			      pp_peer_open_candidate(candidate, mover->engine, &search->best);
		if (err)
			keep_failure(search, err);
	}
}

/* As unsigned, unreachable sorts last. */
static unsigned int distance_of(const struct peerprobe_peer *peer, const char *gpu)
{
	if (pp_peer_has_table(peer))
		return pp_peer_distance(peer, gpu);
	return *gpu ? pp_pci_hops(gpu, peer->id.address.text) : UINT_MAX;
}

static void keep_if_nearer(struct search *search, struct peerprobe_peer *peer)
{
	bool refused = peer->mover->attaches_itself &&
		       pp_try_route(peer, search->gpu.text) == PP_TRIAL_REFUSED;
	unsigned int distance = refused ? UINT_MAX : distance_of(peer, search->gpu.text);

	if (search->best && distance >= search->best_distance) {
		peerprobe_peer_close(peer);
		return;
	}
	peerprobe_peer_close(search->best);
	search->best = peer;
	search->best_distance = distance;
	search->best_was_refused = refused;
}

static void try_nearest(struct search *search, const struct pp_mover *mover)
{
	for (size_t i = 0; i < search->list.count; i++) {
		const struct pp_candidate *candidate = &search->list.items[i];
		struct peerprobe_peer *peer, *best = search->best;
		int err;

		if (best && best->id.type == PP_PEER_CHANNEL && candidate->type != PP_PEER_CHANNEL)
			break;
		if (!can_drive(mover, candidate->type) || candidate->unlikely ||
		    (candidate->type == PP_PEER_GPU && !mover->attaches_itself) ||
		    !strcmp(candidate->address.text, search->gpu.text) ||
		    (best && best->mover == mover &&
		     !strcmp(candidate->address.text, best->id.address.text)))
			continue;
		err = pp_peer_open_candidate(candidate, mover->engine, &peer);
		if (err && mover->attaches_itself)
			keep_failure(search, err);
		if (!err)
			keep_if_nearer(search, peer);
	}
}

static const char *reason_for(const struct search *search)
{
	bool is_channel = search->best->id.type == PP_PEER_CHANNEL;
	size_t row = 0;

	for (size_t i = 0; i < search->list.count; i++)
		if (search->list.items[i].quarantined)
			return is_channel ?
				       "the nearest DMA channel whose engine has not hung" :
				       "a DMA engine has hung (see doctor); the nearest device";
	while (!is_channel && movers[row].mover != search->best->mover)
		row++;
	return movers[row].chosen_because;
}

static const struct pp_candidate *find_named(const struct search *search)
{
	for (size_t i = 0; i < search->list.count; i++)
		if (is_named(&search->list.items[i], search->name))
			return &search->list.items[i];
	return NULL;
}

static bool has_two_cards(void)
{
	struct pp_render_node node;
	size_t cards = 0;

	for (size_t i = 0; pp_render_node_at(i, &node); i++)
		cards += !!pp_pci_memory_bar("", node.address.text).size;
	return cards > 1;
}

/* Listing GPUs initialises Level Zero, which a program that only wants a NIC is spared. */
static bool may_mean_a_gpu(const struct search *search)
{
	const struct pp_candidate *named = search->name ? find_named(search) : NULL;

	return search->name ? !named || (named->type == PP_PEER_FUNCTION && named->unlikely) :
			      has_two_cards();
}

/* @last is the last of the movers that were tried. */
static int explain_failure(const struct search *search, size_t last)
{
	const struct pp_candidate *named = search->name ? find_named(search) : NULL;
	int err;

	if (search->err)
		return pp_fail(search->err, "%s", search->message);
	if (named && movers[last].lack)
		return pp_fail(
			-ENOENT, "%s %s; choose another --peer, or --engine %s", named->name,
			movers[last].lack,
			pp_engine_names[pp_choose_mover(named->type, PP_ENGINE_NONE)->engine]);
	if (search->name)
		return pp_unknown_peer(&search->list, search->name);
	err = movers[last].mover->attaches_itself ? 0 : pp_module_check();
	return err ?: pp_fail(-ENOENT, "%s", movers[last].shortage);
}

/*
 * A device that is given no VRAM yields to a later mover that has a route. One that was named, and
 * cannot move data, is not quietly replaced by the CPU.
 */
static bool is_settled(const struct search *search)
{
	struct pp_text address;

	return (search->best && !search->best_was_refused) ||
	       (search->err && search->name && !pp_is_pci_address(search->name, &address));
}

static int open_among(const char *name, const char *gpu, unsigned int engines,
		      struct peerprobe_peer **peer)
{
	struct search search = { name };
	int err = gpu && *gpu ? pp_parse_pci_address(gpu, &search.gpu) : 0;
	size_t last = 0;

	err = err ?: pp_candidates_list("", &search.list);
	if (err)
		return err;
	for (size_t i = 0; !err && !is_settled(&search) && i < ARRAY_SIZE(movers); i++) {
		const struct pp_mover *mover = movers[i].mover;

		if (!(engines & 1U << mover->engine))
			continue;
		last = i;
		if ((name ? engines != MODULES_ENGINES : mover == &pp_gpu_mover) &&
		    may_mean_a_gpu(&search))
			err = pp_candidates_add_gpus(&search.list);
		(name ? try_named : try_nearest)(&search, mover);
	}
	if (search.best && !name)
		search.best->chosen_because = reason_for(&search);
	if (search.best)
		*peer = search.best;
	else
		err = err ?: explain_failure(&search, last);
	free(search.list.items);
	return search.best ? 0 : err;
}

int pp_peer_open(const char *name, const char *gpu, enum pp_engine engine,
		 struct peerprobe_peer **peer)
{
	return open_among(name, gpu, engine ? 1U << engine : EVERY_ENGINE, peer);
}

int pp_need_some_mover(void)
{
	struct pp_candidates list;
	bool has_nic = false;
	int err = pp_candidates_list("", &list);

	if (err)
		return err;
	for (size_t i = 0; i < list.count; i++)
		has_nic |= list.items[i].type == PP_PEER_NIC;
	free(list.items);
	return has_nic || has_two_cards() ? 0 : pp_module_check();
}

int peerprobe_peer_open(const char *name, const char *gpu, struct peerprobe_peer **peer)
{
	struct pp_text address;
	int err = gpu && *gpu ? pp_parse_pci_address(gpu, &address) : 0;

	err = err ?: pp_module_check();
	return err ?: open_among(name, gpu, MODULES_ENGINES, peer);
}

int peerprobe_peer_open_engine(const char *name, const char *gpu, const char *engine,
			       struct peerprobe_peer **peer)
{
	int index = engine ? pp_parse_choice(engine, pp_engine_names + PP_ENGINE_DMA) : 0;

	if (index < 0)
		return index;
	return pp_peer_open(name, gpu, engine ? PP_ENGINE_DMA + index : PP_ENGINE_NONE, peer);
}
