// SPDX-License-Identifier: GPL-2.0
/* Follow each DMA address of a table to what the peer would reach. */
#include <linux/bsearch.h>
#include <linux/dma-direct.h>
#include <linux/iommu.h>
#include <linux/memory_hotplug.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "table.h"

#define TABLE_GFP (GFP_KERNEL_ACCOUNT | __GFP_NOWARN)

struct resolver {
	struct pp_table *table;
	size_t run_capacity;
	struct device *peer;
	struct iommu_domain *domain; /* NULL unless it translates */
	struct pci_dev *gpu;
	/* The BAR that was found last, and a run that says whose it is. */
	resource_size_t bar_start;
	resource_size_t bar_length;
	struct peerprobe_run bar_owner;
};

/* Some GPUs mark their registers prefetchable too, but VRAM is always the largest. */
static int vram_bar(struct pci_dev *gpu)
{
	resource_size_t largest = 0;
	int found = -1;

	for (int bar = 0; bar < PCI_STD_NUM_BARS; bar++) {
		if ((pci_resource_flags(gpu, bar) & IORESOURCE_PREFETCH) &&
		    pci_resource_len(gpu, bar) > largest) {
			largest = pci_resource_len(gpu, bar);
			found = bar;
		}
	}
	return found;
}

static bool find_bar_of(struct resolver *resolver, struct pci_dev *pdev, phys_addr_t physical)
{
	for (int bar = 0; bar < PCI_STD_NUM_BARS; bar++) {
		struct resource *window = &pdev->resource[bar];
		bool is_vram;

		if (resource_type(window) != IORESOURCE_MEM || !window->parent ||
		    physical < window->start || physical > window->end)
			continue;

		is_vram = pdev == resolver->gpu && bar == vram_bar(pdev);
		resolver->bar_start = window->start;
		resolver->bar_length = resource_size(window);
		resolver->bar_owner.place = is_vram ? PEERPROBE_PLACE_VRAM : PEERPROBE_PLACE_BAR;
		resolver->bar_owner.pci_domain = pci_domain_nr(pdev->bus);
		resolver->bar_owner.pci_id = pci_dev_id(pdev);
		resolver->bar_owner.bar = bar;
		return true;
	}
	return false;
}

static bool find_bar(struct resolver *resolver, phys_addr_t physical)
{
	struct pci_dev *pdev = NULL;

	if (physical - resolver->bar_start < resolver->bar_length)
		return true;
	for_each_pci_dev(pdev) {
		if (find_bar_of(resolver, pdev, physical)) {
			pci_dev_put(pdev);
			return true;
		}
	}
	return false;
}

static void locate(struct resolver *resolver, struct peerprobe_run *run)
{
	struct page *page;

	run->numa_node = NUMA_NO_NODE;
	if (resolver->domain) {
		run->physical = iommu_iova_to_phys(resolver->domain, run->dma_address);
		if (run->physical < PAGE_SIZE) {
			run->physical = 0;
			run->place = PEERPROBE_PLACE_UNMAPPED;
			return;
		}
	} else {
		/* The DMA API has no inverse that drivers may call, hence dma-direct.h. */
		run->physical = dma_to_phys(resolver->peer, run->dma_address);
	}

	/* Holes in RAM, firmware's memory and the kernel's image have reserved pages. */
	page = pfn_to_online_page(PHYS_PFN(run->physical));
	if (page && !PageReserved(page)) {
		run->place = PEERPROBE_PLACE_RAM;
		run->numa_node = page_to_nid(page);
	} else if (find_bar(resolver, run->physical)) {
		run->place = resolver->bar_owner.place;
		run->pci_domain = resolver->bar_owner.pci_domain;
		run->pci_id = resolver->bar_owner.pci_id;
		run->bar = resolver->bar_owner.bar;
	} else {
		run->place = PEERPROBE_PLACE_OTHER;
	}
}

static bool continues(const struct peerprobe_run *run, const struct peerprobe_run *next)
{
	return next->segment == run->segment && next->place == run->place &&
	       next->pci_domain == run->pci_domain && next->pci_id == run->pci_id &&
	       next->bar == run->bar && next->numa_node == run->numa_node &&
	       (run->place == PEERPROBE_PLACE_UNMAPPED ||
		next->physical == run->physical + run->length);
}

static int append(struct resolver *resolver, const struct peerprobe_run *run)
{
	struct pp_table *table = resolver->table;

	if (table->run_count && continues(&table->runs[table->run_count - 1], run)) {
		table->runs[table->run_count - 1].length += run->length;
		return 0;
	}

	if (table->run_count == resolver->run_capacity) {
		size_t capacity = max_t(size_t, table->segment_count, 2 * resolver->run_capacity);
		struct peerprobe_run *runs = kvmalloc_array(capacity, sizeof(*runs), TABLE_GFP);

		if (!runs)
			return -ENOMEM;
		if (table->runs)
			memcpy(runs, table->runs, table->run_count * sizeof(*runs));
		kvfree(table->runs);
		table->runs = runs;
		resolver->run_capacity = capacity;
	}
	table->runs[table->run_count++] = *run;
	return 0;
}

/* Page by page, since any one entry in the IOMMU may be the wrong one. */
static int resolve_segment(struct resolver *resolver, u32 index)
{
	const struct peerprobe_segment *segment = &resolver->table->segments[index];

	for (u64 done = 0; done < segment->length;) {
		struct peerprobe_run run = {
			.offset = segment->offset + done,
			.dma_address = segment->dma_address + done,
			.segment = index,
		};
		int err;

		run.length = min_t(u64, segment->length - done,
				   PAGE_SIZE - offset_in_page(run.dma_address));
		locate(resolver, &run);
		err = append(resolver, &run);
		if (err)
			return err;
		done += run.length;

		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	}
	return 0;
}

/**
 * pp_table_resolve() - list a mapped table's segments, and the runs behind them
 * @table: Empty. The caller frees it with pp_table_free(), also on failure.
 * @sgt: Mapped for @peer. Only its DMA side is read, and none of it is trusted.
 * @peer: The device whose IOMMU domain applies.
 * @gpu: The device whose memory counts as VRAM, or NULL.
 *
 * Return: 0, -ENOMEM or -EINTR.
 */
int pp_table_resolve(struct pp_table *table, struct sg_table *sgt, struct device *peer,
		     struct pci_dev *gpu)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(peer);
	struct resolver resolver = { .table = table, .peer = peer, .gpu = gpu };
	struct scatterlist *sg;
	u64 offset = 0;
	int err;
	u32 i;

	if (domain && domain->type != IOMMU_DOMAIN_IDENTITY)
		resolver.domain = domain;

	table->segments = kvmalloc_array(sgt->nents, sizeof(*table->segments), TABLE_GFP);
	if (!table->segments)
		return -ENOMEM;

	for_each_sgtable_dma_sg(sgt, sg, i) {
		table->segments[table->segment_count++] = (struct peerprobe_segment){
			.offset = offset,
			.length = sg_dma_len(sg),
			.dma_address = sg_dma_address(sg),
		};
		offset += sg_dma_len(sg);
		/* A count that is too high must not take us off the end of the list. */
		if (sg_is_last(sg))
			break;
	}

	for (i = 0; i < table->segment_count; i++) {
		err = resolve_segment(&resolver, i);
		if (err)
			return err;
	}
	return 0;
}

/**
 * pp_table_find_leaks() - see which pages of an old mapping can still be reached
 * @table: Resolved while it was mapped.
 * @peer: Its IOMMU domain translates.
 * @result: Its outputs are counted up from zero.
 *
 * Return: 0 or -EINTR.
 */
int pp_table_find_leaks(const struct pp_table *table, struct device *peer,
			struct peerprobe_ioc_release *result)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(peer);

	for (u32 i = 0; i < table->run_count; i++) {
		const struct peerprobe_run *run = &table->runs[i];

		for (u64 at = 0; run->physical && at < run->length; at += PAGE_SIZE) {
			phys_addr_t now = iommu_iova_to_phys(domain, run->dma_address + at);

			result->out_audited_pages++;
			if (now == run->physical + at && !result->out_leaked_pages++)
				result->out_leak_offset = run->offset + at;
			if (fatal_signal_pending(current))
				return -EINTR;
			cond_resched();
		}
	}
	return 0;
}

void pp_table_free(struct pp_table *table)
{
	kvfree(table->segments);
	kvfree(table->runs);
	*table = (struct pp_table){};
}

static int compare_offset(const void *key, const void *element)
{
	const struct peerprobe_run *run = element;
	u64 offset = *(const u64 *)key;

	return offset < run->offset ? -1 : offset - run->offset >= run->length;
}

/* The run that holds a byte of the dma-buf, or NULL if the table ends before it. */
const struct peerprobe_run *pp_table_find(const struct pp_table *table, u64 offset)
{
	return bsearch(&offset, table->runs, table->run_count, sizeof(*table->runs),
		       compare_offset);
}
