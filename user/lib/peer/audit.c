// SPDX-License-Identifier: MIT
#include "audit.h"
#include "base/dmabuf.h"
#include "judge/audit.h"
#include "judge/exporter.h"

bool pp_import_audit(const struct peerprobe_import *import, struct pp_finding *finding)
{
	const char *device = import->gpu.text;
	struct pp_exporter_facts exporter = { import->exporter };

	if (pp_table_audit(&import->table, import->peer->max_segment, finding))
		return true;
	exporter.bar = pp_pci_memory_bar("", device);
	exporter.shares_switch = pp_pci_share_switch(device, import->peer->id.address.text);
	pp_fit_to_exporter(&exporter, &import->table, finding);
	return false;
}

bool pp_import_fits_its_device(const struct peerprobe_import *import)
{
	const struct peerprobe_run *first = pp_table_find(&import->table, 0);

	if (!pp_import_has_table(import))
		return pp_import_placement(import, 0, import->size) == PP_PLACEMENT_VRAM;
	if (first && first->place == PEERPROBE_PLACE_UNMAPPED &&
	    !pp_exporter_is_gpu(import->exporter))
		return pp_pci_bar_holds(pp_pci_memory_bar("", import->gpu.text), first->dma_address,
					first->length);
	return !first || first->place != PEERPROBE_PLACE_BAR;
}
