// SPDX-License-Identifier: MIT
/* DMA channels, RDMA NICs, and the DSA devices that could have channels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "facts.h"
#include "base/pci.h"
#include "base/sysfs.h"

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

static struct pp_peer_facts *add_peer(struct pp_machine *facts, const struct pp_function *function,
				      enum pp_peer_type type, const char *name)
{
	struct pp_peer_facts *peer = &facts->peers[facts->peer_count++];

	peer->function = function;
	peer->id = (struct pp_candidate){ type, "", function->address };
	snprintf(peer->id.name, sizeof(peer->id.name), "%s", name);
	return peer;
}

static void add_class_devices(struct pp_machine *facts, const glob_t *found, enum pp_peer_type type)
{
	for (size_t i = 0; i < found->gl_pathc; i++) {
		const char *path = found->gl_pathv[i];
		const struct pp_function *function = pp_find_function(facts,
								      pp_pci_parent(path).text);
		char clients[16];

		/* Software NICs such as rxe have no PCI function. */
		if (!function || !copies_memory(function))
			continue;
		pp_read_line(clients, sizeof(clients), "%s/in_use", path);
		add_peer(facts, function, type, basename(path))->busy = strtol(clients, NULL, 10) >
									0;
	}
}

static int compare(const void *left, const void *right)
{
	const struct pp_peer_facts *a = left, *b = right;
	int order = (int)a->id.type - (int)b->id.type;

	order = order ?: pp_pci_compare(a->id.address.text, b->id.address.text);
	return order ?: strverscmp(a->id.name, b->id.name);
}

int pp_read_peers(struct pp_machine *facts)
{
	glob_t channels, nics;
	size_t count = pp_find(facts, &channels, "/sys/class/dma/*") +
		       pp_find(facts, &nics, "/sys/class/infiniband/*") + facts->function_count;

	facts->peers = calloc(count + 1, sizeof(*facts->peers));
	if (facts->peers) {
		add_class_devices(facts, &channels, PP_PEER_CHANNEL);
		add_class_devices(facts, &nics, PP_PEER_NIC);
		for (size_t i = 0; i < facts->function_count; i++)
			add_peer(facts, &facts->functions[i], PP_PEER_FUNCTION,
				 facts->functions[i].address.text);
		qsort(facts->peers, facts->peer_count, sizeof(*facts->peers), compare);
	}
	globfree(&channels);
	globfree(&nics);
	return facts->peers ? 0 : pp_no_memory();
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
