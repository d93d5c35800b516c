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

enum pp_engine pp_engine_of(const struct pp_peer_facts *peer)
{
	static const enum pp_engine engines[] = {
		[PP_PEER_CHANNEL] = PP_ENGINE_DMA,
		[PP_PEER_NIC] = PP_ENGINE_RDMA,
		[PP_PEER_FUNCTION] = PP_ENGINE_CPU,
		[PP_PEER_GPU] = PP_ENGINE_GPU,
	};

	return engines[peer->id.type];
}

bool pp_needs_no_module(const struct pp_peer_facts *peer)
{
	return peer->id.type == PP_PEER_NIC || peer->id.type == PP_PEER_GPU;
}

bool pp_has_route(const struct pp_machine *facts, const struct pp_peer_facts *peer,
		  const struct pp_gpu_facts *gpu)
{
	return !gpu->info.integrated && peer->function != pp_function_of(facts, gpu);
}

bool pp_has_any_route(const struct pp_machine *facts, const struct pp_peer_facts *peer)
{
	for (size_t i = 0; i < facts->gpu_count; i++)
		if (pp_has_route(facts, peer, &facts->gpus[i]))
			return true;
	return false;
}

enum pp_trial pp_trial_of(const struct pp_machine *facts, const struct pp_peer_facts *peer,
			  const struct pp_gpu_facts *gpu)
{
	return peer->trials ? peer->trials[gpu - facts->gpus] : PP_NOT_TRIED;
}

void pp_machine_fini(struct pp_machine *facts)
{
	for (size_t i = 0; i < facts->peer_count; i++) {
		free(facts->peers[i].distances);
		free(facts->peers[i].trials);
	}
	free(facts->runtime.devices);
	free(facts->functions);
	free(facts->gpus);
	free(facts->candidates.items);
	free(facts->peers);
	free(facts->dsas);
	*facts = (struct pp_machine){};
}
