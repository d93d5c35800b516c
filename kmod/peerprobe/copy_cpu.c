// SPDX-License-Identifier: GPL-2.0
/*
 * Copy through the physical runs that the peer would reach. The dma-buf's own
 * CPU access will not do: xe has no vmap, begin_cpu_access migrates the buffer,
 * and mmap bypasses the table under test.
 */
#include <linux/highmem.h>
#include <linux/io.h>
#include <linux/sched/signal.h>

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

static void copy_ram(phys_addr_t physical, void *staged, size_t length, bool write)
{
	while (length) {
		struct page *page = pfn_to_page(PHYS_PFN(physical));
		size_t offset = offset_in_page(physical);
		size_t part = min(length, PAGE_SIZE - offset);

		if (write)
			memcpy_to_page(page, offset, staged, part);
		else
			memcpy_from_page(staged, page, offset, part);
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

		if (signal_pending(current))
			return -ERESTARTSYS;
		if (piece.run->place == PEERPROBE_PLACE_RAM) {
			copy_ram(physical, staged, piece.length, batch->write);
		} else if (copy_vram(physical, staged, piece.length, batch->write)) {
			batch->failed_offset = piece.offset;
			return -EIO;
		}
		cond_resched();
	}
	return 0;
}
