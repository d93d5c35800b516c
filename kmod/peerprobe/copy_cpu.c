// SPDX-License-Identifier: GPL-2.0
/*
 * Copy through the physical runs that the peer would reach. The dma-buf's own
 * CPU access will not do: xe has no vmap, begin_cpu_access migrates the buffer,
 * and mmap bypasses the table under test.
 */
#include <linux/cacheflush.h>
#include <linux/highmem.h>
#include <linux/io.h>

#include "copy.h"

static int copy_vram(phys_addr_t physical, void *staged, size_t length, bool write)
{
	void __iomem *vram = ioremap_wc(physical, length);

	if (!vram)
		return -EIO;
	if (write) {
		memcpy_toio(vram, staged, length);
		/* Empty the write-combining buffers, then push the posted writes home. */
		wmb();
		readb(vram + length - 1);
	} else {
		memcpy_fromio(staged, vram, length);
	}
	iounmap(vram);
	return 0;
}

/*
 * An integrated GPU need not snoop the CPU's caches, and those of Meteor and Arrow Lake do not for
 * device memory. A peer's copy would leave no lines there, so ours must not.
 */
static void evict_lines(struct pp_import *import, void *address, size_t length)
{
#ifdef CONFIG_X86
	if (import->gpu && pci_is_root_bus(import->gpu->bus))
		clflush_cache_range(address, length);
#endif
}

static void copy_ram(struct pp_batch *batch, phys_addr_t physical, void *staged, size_t length)
{
	while (length) {
		size_t offset = offset_in_page(physical);
		size_t part = min(length, PAGE_SIZE - offset);
		void *ram = kmap_local_page(pfn_to_page(PHYS_PFN(physical))) + offset;

		evict_lines(batch->import, ram, part);
		memcpy(batch->write ? ram : staged, batch->write ? staged : ram, part);
		evict_lines(batch->import, ram, part);
		kunmap_local(ram);
		physical += part;
		staged += part;
		length -= part;
	}
}

/**
 * pp_copy_cpu() - copy a batch with the CPU
 * @batch: Checked to lie in RAM and VRAM.
 *
 * Return: 0, -ERESTARTSYS, or -EIO if VRAM could not be mapped.
 */
int pp_copy_cpu(struct pp_batch *batch)
{
	struct pp_piece piece = {};

	while (pp_batch_next(batch, &piece)) {
		phys_addr_t physical = piece.run->physical + piece.run_offset;
		void *staged = page_address(piece.chunk->page) + piece.chunk_offset;

		if (pp_batch_is_interrupted(batch))
			return -ERESTARTSYS;
		if (piece.run->place == PEERPROBE_PLACE_RAM) {
			copy_ram(batch, physical, staged, piece.length);
		} else if (copy_vram(physical, staged, piece.length, batch->write)) {
			batch->failed_offset = piece.offset;
			return -EIO;
		}
		cond_resched();
	}
	return 0;
}
