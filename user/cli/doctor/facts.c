// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>

#include "facts.h"

/* A function starts with its address, and so can stand for one. */
int pp_compare_functions(const void *a, const void *b)
{
	return pp_pci_compare(a, b);
}

const struct pp_function *pp_find_function(const struct pp_machine *facts, const char *address)
{
	return bsearch(address, facts->functions, facts->function_count, sizeof(*facts->functions),
		       pp_compare_functions);
}

const struct pp_function *pp_function_of(const struct pp_machine *facts,
					 const struct pp_gpu_facts *gpu)
{
	return pp_find_function(facts, gpu->info.address.text);
}

bool pp_is_driver_loaded(const struct pp_machine *facts, const char *driver)
{
	char word[64] = "";

	pp_append(word, sizeof(word), " %s ", driver);
	return strstr(facts->pci_drivers, word);
}

bool pp_booted_with(const struct pp_machine *facts, const char *text)
{
	return strstr(facts->stack.boot_parameters, text);
}

/* Its variants have such names as mlx5_vfio_pci. */
bool pp_is_vfio(const struct pp_function *function)
{
	return strstr(function->driver.text, "vfio");
}

bool pp_is_tile_of(const struct pp_gpu_info *device, const struct pp_gpu_facts *gpu)
{
	return !strcmp(device->address.text, gpu->info.address.text) &&
	       strchr(device->name.text, '.');
}

void pp_machine_fini(struct pp_machine *facts)
{
	for (size_t i = 0; i < facts->peer_count; i++)
		free(facts->peers[i].distances);
	free(facts->runtime.devices);
	free(facts->functions);
	free(facts->gpus);
	free(facts->candidates.items);
	free(facts->peers);
	free(facts->dsas);
	*facts = (struct pp_machine){};
}
