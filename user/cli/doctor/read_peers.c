// SPDX-License-Identifier: MIT
/* DMA channels, RDMA NICs, cards, and the DSA devices that could have channels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "read.h"

#define DSA_DEVICES "/sys/bus/dsa/devices"

/* sysfs does not say what a channel can do. Those of these drivers only feed serial buses. */
static bool copies_memory(const struct pp_function *function)
{
	static const char *const serial_drivers[] = { "intel-lpss", "hsu_dma_pci", "8250_mid" };

	for (size_t i = 0; i < ARRAY_SIZE(serial_drivers); i++)
		if (!strcmp(function->driver.text, serial_drivers[i]))
			return false;
	return true;
}

static void add_peer(struct pp_machine *facts, const struct pp_candidate *id)
{
	struct pp_text clients = pp_read_word(facts, "/sys/class/dma/%s/in_use", id->name);
	struct pp_peer_facts *peer = &facts->peers[facts->peer_count++];

	*peer = (struct pp_peer_facts){
		.function = pp_find_function(facts, id->address.text),
		.id = *id,
		.busy = strtol(clients.text, NULL, 10) > 0,
	};
	for (size_t i = 0; id->unlikely && i < facts->gpu_count; i++)
		if (pp_pci_is_on_card(facts->root, id->address.text,
				      facts->gpus[i].info.address.text))
			peer->card = facts->gpus[i].info.address;
}

int pp_read_peers(struct pp_machine *facts)
{
	struct pp_candidates all, *kept = &facts->candidates;
	int err = pp_candidates_list(facts->root, &all);

	if (err)
		return err;
	kept->items = all.items;
	for (const struct pp_candidate *id = all.items; id < all.items + all.count; id++) {
		const struct pp_function *function = pp_find_function(facts, id->address.text);

		if (function && (id->type == PP_PEER_FUNCTION || copies_memory(function)))
			kept->items[kept->count++] = *id;
	}
	/* Any function may turn out to be a card, and so a peer twice. */
	facts->peers = calloc(kept->count + facts->function_count + 1, sizeof(*facts->peers));
	if (!facts->peers)
		return pp_no_memory();
	for (enum pp_peer_type type = 0; type <= PP_PEER_FUNCTION; type++)
		for (size_t i = 0; i < kept->count; i++)
			if (kept->items[i].type == type)
				add_peer(facts, &kept->items[i]);
	return 0;
}

int pp_machine_add_card(struct pp_machine *facts, const struct pp_gpu_info *device)
{
	struct pp_candidate card = { PP_PEER_GPU, "", device->address, device->integrated };
	struct pp_candidates *list = &facts->candidates;
	struct pp_candidate *items = reallocarray(list->items, list->count + 1, sizeof(*items));

	if (!items)
		return pp_no_memory();
	snprintf(card.name, sizeof(card.name), "%s", device->name.text);
	list->items = items;
	items[list->count++] = card;
	facts->peers[facts->peer_count++] = (struct pp_peer_facts){
		.function = pp_find_function(facts, card.address.text),
		.id = card,
	};
	return 0;
}

static void read_queues(const struct pp_machine *facts, struct pp_dsa_facts *dsa)
{
	glob_t queues;
	size_t count = pp_find(facts, &queues, "/sys/bus/dsa/drivers/dmaengine/wq%u.*",
			       dsa->number);

	for (size_t i = 0; i < count; i++) {
		const char *name = basename(queues.gl_pathv[i]);
		struct pp_text text = pp_read_word(facts, DSA_DEVICES "/%s/max_transfer_size",
						   name);
		uint64_t limit = strtoull(text.text, NULL, 10);

		if (i && limit >= dsa->max_transfer)
			continue;
		dsa->max_transfer = limit;
		snprintf(dsa->kernel_queue.text, sizeof(dsa->kernel_queue.text), "%s", name);
	}
	dsa->kernel_queues = count;
	globfree(&queues);
}

int pp_read_dsas(struct pp_machine *facts)
{
	glob_t found;
	size_t count = pp_find(facts, &found, DSA_DEVICES "/dsa[0-9]*");

	facts->dsas = calloc(count + 1, sizeof(*facts->dsas));
	for (size_t i = 0; facts->dsas && i < count; i++) {
		struct pp_dsa_facts *dsa = &facts->dsas[facts->dsa_count++];
		const char *name = basename(found.gl_pathv[i]);

		dsa->number = strtoul(name + strlen("dsa"), NULL, 10);
		dsa->enabled = !strcmp(pp_read_word(facts, DSA_DEVICES "/%s/state", name).text,
				       "enabled");
		dsa->needs_driver_name = pp_exists(facts, DSA_DEVICES "/wq%u.0/driver_name",
						   dsa->number);
		read_queues(facts, dsa);
	}
	globfree(&found);
	return facts->dsas ? 0 : pp_no_memory();
}
