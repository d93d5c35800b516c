/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the lab's importers reach a dma-buf. Their engine is the CPU, so it does what the hardware
 * would: it takes the DMA addresses that the exporter mapped for the device, and follows them
 * through the device's IOMMU domain. That reaches any exporter's memory, with or without pages.
 */
#ifndef LAB_FOLLOW_H
#define LAB_FOLLOW_H

#include <linux/io.h>
#include <linux/iommu.h>
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>

#include "hardware.h"

/* Short enough for one entry of a scatterlist. */
#define LAB_RUN_MAX SZ_1G

/**
 * struct lab_run - physically contiguous pages of a table
 * @phys: CPU physical address
 * @size: length in bytes
 * @cpu: kernel mapping, for memunmap()
 * @io: lies in a BAR, and so has no struct page
 */
struct lab_run {
	phys_addr_t phys;
	u64 size;
	void *cpu;
	bool io;
};

/* Takes over the mapping of @run, even if it fails. */
typedef int (*lab_take_run_t)(void *context, const struct lab_run *run);

static inline bool lab_run_is_vram(const struct lab_run *run)
{
	struct resource range = DEFINE_RES_MEM(run->phys, run->size);
	struct pci_dev *gpu = NULL;

	while ((gpu = pci_get_device(LAB_VENDOR, LAB_GPU_DEVICE, gpu))) {
		if (resource_contains(&gpu->resource[LAB_GPU_VRAM_BAR], &range)) {
			pci_dev_put(gpu);
			return true;
		}
	}
	return false;
}

static inline int lab_map_run(struct lab_run *run, lab_take_run_t take, void *context)
{
	run->io = region_intersects(run->phys, run->size, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) !=
		  REGION_INTERSECTS;
	/* A wrong table must not lead the CPU to another device's registers. */
	if (run->io && !lab_run_is_vram(run))
		return -EFAULT;

	run->cpu = memremap(run->phys, run->size, run->io ? MEMREMAP_WC : MEMREMAP_WB);
	if (!run->cpu)
		return -ENOMEM;

	cond_resched();
	return take(context, run);
}

static inline bool lab_table_has_size(const struct sg_table *table, u64 size)
{
	struct scatterlist *sg;
	unsigned int i;
	u64 total = 0;

	for_each_sgtable_dma_sg(table, sg, i) {
		if (!PAGE_ALIGNED(sg_dma_address(sg) | sg_dma_len(sg)))
			return false;
		total += sg_dma_len(sg);
	}
	return total && total == size;
}

/*
 * Maps what @table leads to from @dev, and hands it to @take in order. Gives -EFAULT unless that
 * is @size bytes, in whole pages of RAM or VRAM.
 */
static inline int lab_follow_table(struct device *dev, const struct sg_table *table, u64 size,
				   lab_take_run_t take, void *context)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(dev);
	bool translated = domain && iommu_is_dma_domain(domain);
	struct lab_run run = {};
	struct scatterlist *sg;
	unsigned int i;

	if (!lab_table_has_size(table, size))
		return -EFAULT;

	for_each_sgtable_dma_sg(table, sg, i) {
		dma_addr_t addr = sg_dma_address(sg), end = addr + sg_dma_len(sg);

		for (; addr < end; addr += PAGE_SIZE) {
			phys_addr_t phys = translated ? iommu_iova_to_phys(domain, addr) : addr;

			if (!phys)
				return -EFAULT;
			if (phys != run.phys + run.size || run.size == LAB_RUN_MAX) {
				int err = run.size ? lab_map_run(&run, take, context) : 0;

				if (err)
					return err;
				run = (struct lab_run){ .phys = phys };
			}
			run.size += PAGE_SIZE;
		}
	}
	return lab_map_run(&run, take, context);
}

#endif
