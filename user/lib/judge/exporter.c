// SPDX-License-Identifier: MIT
#include "base/dmabuf.h"
#include "exporter.h"

/* Behind a switch that redirects nothing, such addresses never meet the IOMMU. */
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

/* vfio-pci gives them only where the kernel says they work. Others may have forgotten to map. */
static void judge_bus_addresses(const char *exporter, struct pp_finding *finding)
{
	if (strstr(exporter, "vfio"))
		pp_found_skip(finding, PP_KIND_NONE,
			      "boot with iommu=pt, where they can be followed",
			      "%s gives PCI bus addresses, which a switch routes past the IOMMU",
			      exporter);
	else
		pp_add_detail(
			finding,
			"these are the BAR's own addresses, which work only if the switch has no ACS redirect");
}

void pp_fit_to_exporter(const struct pp_exporter_facts *exporter, const struct pp_table *table,
			struct pp_finding *finding)
{
	if (pp_exporter_is_gpu(exporter->name))
		return;
	if (finding->kind == PP_SEGMENT_UNMAPPED && has_only_bus_addresses(exporter, table))
		judge_bus_addresses(exporter->name, finding);
	if (finding->kind == PP_OUTSIDE_BAR)
		finding->remedy =
			"export no registers; if this is a device's memory, give its --device";
}
