// SPDX-License-Identifier: GPL-2.0
/* The tables that importers get, and the ways in which one can be made wrong. */

#include <linux/dma-mapping.h>
#include <linux/pci.h>

#include "simgpu_bo.h"

/**
 * struct piece - one entry of a table for VRAM
 * @memory: where it leads
 * @address: what the importer is told
 * @struck: it lies in the fault's range
 */
struct piece {
	struct simfault_target memory;
	dma_addr_t address;
	bool struck;
};

/**
 * struct simgpu_table - a mapping, and how to undo it whatever the importer was told
 * @base: base class
 * @fault: the kind that it was made under
 * @count: entries of @pieces; 0 for system memory
 * @mapped: how many of them have been mapped
 * @pieces: in the order of @base
 */
struct simgpu_table {
	struct sg_table base;
	enum simfault_kind fault;
	unsigned int count;
	unsigned int mapped;
	struct piece pieces[];
};

#define ROUTE_FAULTS (BIT(SIMFAULT_PEER_READ_FAILED) | BIT(SIMFAULT_PEER_WRITE_FAILED))
#define TABLE_FAULTS                                                                           \
	(BIT(SIMFAULT_TABLE_SHORT) | BIT(SIMFAULT_TABLE_OVERLAP) | BIT(SIMFAULT_OUTSIDE_BAR) | \
	 BIT(SIMFAULT_SEGMENT_UNALIGNED) | BIT(SIMFAULT_SEGMENT_UNMAPPED) |                    \
	 BIT(SIMFAULT_PAGES_MISPLACED) | BIT(SIMFAULT_MAPPING_LEAK) | ROUTE_FAULTS)

static struct simfault table_fault(u64 size)
{
	struct simfault fault = simfault_for(size);

	if (fault.kind == SIMFAULT_WRAP_AT_4G && size > SZ_4G)
		return (struct simfault){ fault.kind, SZ_4G, size };
	if (!(BIT(fault.kind) & TABLE_FAULTS))
		return (struct simfault){};

	if (fault.kind == SIMFAULT_TABLE_SHORT)
		fault.end = size;
	/* As a split at UINT_MAX does. */
	if (fault.kind == SIMFAULT_SEGMENT_UNALIGNED)
		fault.end = fault.start + PAGE_SIZE - 1;
	if (fault.kind != SIMFAULT_TABLE_OVERLAP && fault.kind != SIMFAULT_PAGES_MISPLACED)
		fault.other = fault.start;
	else if (fault.other == fault.start)
		return (struct simfault){};
	return fault;
}

/* Whether @offset is within a range. Cuts @len down so that the answer holds for all of it. */
bool simgpu_range_holds(u64 start, u64 end, u64 offset, u64 *len)
{
	if (offset < end)
		*len = min(*len, (offset < start ? start : end) - offset);
	return offset >= start && offset < end;
}

static struct piece find_piece(struct simgpu_bo *bo, const struct simfault *fault, u64 offset)
{
	u64 len = bo->base.size - offset, shift = fault->other - fault->start;
	const struct simgpu_extent *extent;
	u32 random = simfault_layout(offset);
	struct piece piece = {};

	/* Any split between pages is legal. */
	if (random && PAGE_ALIGNED(offset))
		len = min_t(u64, len, (1 + (random >> 8) % (1 << random % 10)) * PAGE_SIZE);

	piece.struck = simgpu_range_holds(fault->start, fault->end, offset, &len);
	if (piece.struck && fault->kind == SIMFAULT_WRAP_AT_4G) {
		offset = lower_32_bits(offset);
		len = min_t(u64, len, SZ_4G - offset);
	} else if (piece.struck) {
		offset += shift;
	} else if (fault->kind == SIMFAULT_PAGES_MISPLACED &&
		   simgpu_range_holds(fault->other, fault->end + shift, offset, &len)) {
		offset -= shift;
	}

	extent = simgpu_store_find(&bo->store, offset);
	piece.memory.start = extent->phys + offset - extent->offset;
	piece.memory.size = min(len, extent->offset + extent->size - offset);
	if (piece.struck && fault->kind == SIMFAULT_OUTSIDE_BAR)
		piece.memory.start += pci_resource_len(to_pci_dev(bo->base.dev->dev),
						       LAB_GPU_VRAM_BAR);
	return piece;
}

static struct simgpu_table *lay_out(struct simgpu_bo *bo)
{
	struct simfault fault = table_fault(bo->base.size);
	struct simgpu_table *table = NULL, *grown;
	unsigned int count = 0, capacity = 0;

	for (u64 offset = 0; offset < bo->base.size; offset += table->pieces[count++].memory.size) {
		if (count == capacity) {
			capacity = 2 * capacity + bo->store.count;
			grown = kvrealloc(table, struct_size(table, pieces, capacity), GFP_KERNEL);
			if (!grown) {
				kvfree(table);
				return NULL;
			}
			table = grown;
		}
		table->pieces[count] = find_piece(bo, &fault, offset);
	}

	if (table)
		*table = (struct simgpu_table){ .fault = fault.kind, .count = count };
	return table;
}

static bool suffers(const struct simgpu_table *table, const struct piece *piece,
		    unsigned long kinds)
{
	return piece->struck && BIT(table->fault) & kinds;
}

static void unmap_vram(struct device *dev, struct simgpu_table *table, enum dma_data_direction dir)
{
	while (table->mapped) {
		struct piece *piece = &table->pieces[--table->mapped];

		if (suffers(table, piece, ROUTE_FAULTS))
			simfault_target_remove(&piece->memory);
		if (!suffers(table, piece,
			     BIT(SIMFAULT_MAPPING_LEAK) | BIT(SIMFAULT_SEGMENT_UNMAPPED)))
			dma_unmap_resource(dev, piece->address, piece->memory.size, dir,
					   DMA_ATTR_SKIP_CPU_SYNC);
		cond_resched();
	}
}

/* One entry without a page for each block, whatever the importer's limits. */
static int map_vram(struct device *dev, struct simgpu_table *table, enum dma_data_direction dir)
{
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_sg(&table->base, sg, i) {
		struct piece *piece = &table->pieces[i];

		piece->address = piece->memory.start;
		if (!suffers(table, piece, BIT(SIMFAULT_SEGMENT_UNMAPPED))) {
			piece->address = dma_map_resource(dev, piece->memory.start,
							  piece->memory.size, dir,
							  DMA_ATTR_SKIP_CPU_SYNC);
			if (dma_mapping_error(dev, piece->address)) {
				unmap_vram(dev, table, dir);
				return -ENOMEM;
			}
		}
		table->mapped++;
		sg->length = piece->memory.size;
		sg_dma_len(sg) = piece->memory.size;
		sg_dma_address(sg) = piece->address;

		if (suffers(table, piece, ROUTE_FAULTS))
			simfault_target_add(&piece->memory);
		else if (piece->struck)
			simfault_count_hit();
		if (suffers(table, piece, BIT(SIMFAULT_TABLE_SHORT)))
			table->base.nents = min(table->base.nents, i);
		cond_resched();
	}
	return 0;
}

static int map_system(struct device *dev, struct sg_table *table, const struct simgpu_store *store,
		      enum dma_data_direction dir)
{
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_sg(table, sg, i)
		sg_set_buf(sg, store->extents[i].cpu, store->extents[i].size);
	return dma_map_sgtable(dev, table, dir, DMA_ATTR_SKIP_CPU_SYNC);
}

/* Maps @bo, which is locked, for @dev where it lies. */
struct sg_table *simgpu_table_map(struct simgpu_bo *bo, struct device *dev,
				  enum dma_data_direction dir)
{
	bool vram = bo->region != SIMGPU_REGION_SYSTEM;
	struct simgpu_table *table = vram ? lay_out(bo) : kzalloc(sizeof(*table), GFP_KERNEL);
	int err;

	if (!table)
		return ERR_PTR(-ENOMEM);

	err = sg_alloc_table(&table->base, table->count ?: bo->store.count, GFP_KERNEL);
	if (err)
		goto free_table;
	err = vram ? map_vram(dev, table, dir) : map_system(dev, &table->base, &bo->store, dir);
	if (err)
		goto free_entries;
	return &table->base;

free_entries:
	sg_free_table(&table->base);
free_table:
	kvfree(table);
	return ERR_PTR(err);
}

void simgpu_table_unmap(struct sg_table *base, struct device *dev, enum dma_data_direction dir)
{
	struct simgpu_table *table = container_of(base, struct simgpu_table, base);

	/* The object may have moved since, so only the table can tell. */
	if (table->count)
		unmap_vram(dev, table, dir);
	else
		dma_unmap_sgtable(dev, base, dir, DMA_ATTR_SKIP_CPU_SYNC);

	sg_free_table(base);
	kvfree(table);
}
