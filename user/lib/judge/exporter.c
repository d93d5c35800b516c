// SPDX-License-Identifier: MIT
#include "base/dmabuf.h"
#include "exporter.h"

/*
 * Behind a switch that redirects nothing, the kernel's helper for BARs gives bus addresses, which
 * never meet the IOMMU. Whether this switch redirects is more than the table can show.
 */
static bool has_only_bus_addresses(const struct pp_exporter_facts *exporter,
				   const struct pp_table *table)
{
	for (const struct peerprobe_run *run = table->runs; run < table->runs + table->run_count;
	     run++)
		if (run->place != PEERPROBE_PLACE_UNMAPPED ||
		    !pp_pci_bar_holds(exporter->bar, run->dma_address, run->length))
			return false;
	return exporter->shares_switch;
}

void pp_fit_to_exporter(const struct pp_exporter_facts *exporter, const struct pp_table *table,
			struct pp_finding *finding)
{
	if (pp_exporter_is_gpu(exporter->name))
		return;
	if (finding->kind == PP_SEGMENT_UNMAPPED && has_only_bus_addresses(exporter, table))
		pp_found_skip(finding, PP_KIND_NONE,
			      "boot with iommu=pt, where they can be followed",
			      "%s gives PCI bus addresses, which a switch routes past the IOMMU",
			      exporter->name);
	if (finding->kind == PP_OUTSIDE_BAR)
		finding->remedy =
			"export only RAM, or a device's largest prefetchable BAR; if this is such a BAR, name its device with --device";
}
