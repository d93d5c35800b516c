// SPDX-License-Identifier: GPL-2.0
/* The faults that the engine and its route act out. */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/mm.h>

#include "simdma.h"
#include "lab/simfault/simfault.h"

#define DEFAULT_BURST 64
#define PCI_DEFAULT_SEGMENT SZ_64K

static phys_addr_t physical(struct simdma *simdma, dma_addr_t address)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(simdma->dma.dev);

	if (!domain || domain->type == IOMMU_DOMAIN_IDENTITY)
		return address;
	return iommu_iova_to_phys(domain, address);
}

/* The GPU starts a segment where the fault does, so a descriptor's first byte tells. */
enum dmaengine_tx_result simdma_fault_route(struct simdma *simdma, const struct simdma_slot *slot)
{
	bool read = simfault_is(SIMFAULT_PEER_READ_FAILED);

	if (!read && !simfault_is(SIMFAULT_PEER_WRITE_FAILED))
		return DMA_TRANS_NOERROR;
	if (!simfault_is_target(physical(simdma, read ? slot->source : slot->destination)))
		return DMA_TRANS_NOERROR;

	simfault_count_hit();
	/* Whichever it was, as DSA does. */
	return DMA_TRANS_WRITE_FAILED;
}

/* A write to a peer goes on to the end of its burst, though not off either side's page. */
static size_t overrun(struct simdma *simdma, const struct simdma_slot *slot)
{
	dma_addr_t end = slot->destination + slot->length;
	u64 burst = simfault_size(DEFAULT_BURST), extra;

	if (!simfault_is(SIMFAULT_WRITE_OVERRUN) ||
	    pfn_valid(PHYS_PFN(physical(simdma, slot->destination))))
		return slot->length;

	extra = min3((burst - end % burst) % burst, (u64)offset_in_page(-end),
		     (u64)offset_in_page(-(slot->source + slot->length)));
	extra = min_t(u64, extra, SIMDMA_MAX_COPY - slot->length);
	if (extra)
		simfault_count_hit();
	return slot->length + extra;
}

size_t simdma_fault_length(struct simdma *simdma, const struct simdma_slot *slot)
{
	/* Shorter ones include the reads that only flush, whose bytes nobody looks at. */
	if (slot->length >= PAGE_SIZE && simfault_strikes_rarely(SIMFAULT_RARE_SHORT_COPY))
		return slot->length - DEFAULT_BURST;
	return overrun(simdma, slot);
}

/* Without a translating IOMMU, this would overwrite whatever lies at that address. */
int simdma_fault_stray(struct simdma *simdma, dma_addr_t address)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(simdma->dma.dev);

	if (!domain || domain->type == IOMMU_DOMAIN_IDENTITY || !PAGE_ALIGNED(address) ||
	    iommu_iova_to_phys(domain, address))
		return -EINVAL;
	simdma_nvme_write_page(&simdma->nvme, address);
	return 0;
}

/* The driver declares a limit, which simgpu ignores as xe does. */
void simdma_fault_segment_limit(struct simdma *simdma)
{
	bool limited = simfault_strikes(SIMFAULT_SEGMENT_TOO_LONG);

	dma_set_max_seg_size(simdma->dma.dev,
			     limited ? simfault_size(SZ_128K) : PCI_DEFAULT_SEGMENT);
}
