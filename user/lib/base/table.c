// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "table.h"

struct pp_text pp_pci_run_owner(const struct peerprobe_run *run)
{
	struct pp_text address;

	snprintf(address.text, sizeof(address.text), "%04x:%02x:%02x.%x", run->pci_domain,
		 run->pci_id >> 8, run->pci_id >> 3 & 0x1f, run->pci_id & 7);
	return address;
}

static int compare_offset(const void *key, const void *element)
{
	const struct peerprobe_run *run = element;
	uint64_t offset = *(const uint64_t *)key;

	return offset < run->offset ? -1 : offset - run->offset >= run->length;
}

const struct peerprobe_run *pp_table_find(const struct pp_table *table, uint64_t offset)
{
	if (!table->run_count)
		return NULL;
	return bsearch(&offset, table->runs, table->run_count, sizeof(*table->runs),
		       compare_offset);
}

enum pp_placement pp_table_placement(const struct pp_table *table, uint64_t offset, uint64_t length)
{
	const struct peerprobe_run *run = pp_table_find(table, offset);
	enum pp_placement placement = PP_PLACEMENT_UNKNOWN;

	for (; run && run < table->runs + table->run_count && run->offset < offset + length;
	     run++) {
		if (run->place == PEERPROBE_PLACE_VRAM)
			placement |= PP_PLACEMENT_VRAM;
		else if (run->place == PEERPROBE_PLACE_RAM)
			placement |= PP_PLACEMENT_SYSTEM;
	}
	return placement;
}

uint64_t pp_table_longest_segment(const struct pp_table *table)
{
	uint64_t longest = 0;

	for (size_t i = 0; i < table->segment_count; i++)
		longest = pp_max(longest, table->segments[i].length);
	return longest;
}

/* Two tables can begin to differ only where a run of one of them starts. */
static uint64_t first_start_that_differs(const struct pp_table *table, const struct pp_table *other)
{
	for (size_t i = 0; i < table->run_count; i++) {
		const struct peerprobe_run *run = &table->runs[i],
					   *twin = pp_table_find(other, run->offset);

		if (!twin || twin->physical + (run->offset - twin->offset) != run->physical)
			return run->offset;
	}
	return PP_TABLES_AGREE;
}

uint64_t pp_table_first_difference(const struct pp_table *a, const struct pp_table *b)
{
	return pp_min(first_start_that_differs(a, b), first_start_that_differs(b, a));
}

uint64_t pp_table_page_size(const struct pp_table *table)
{
	uint64_t in_the_way = 0, whole = PP_PAGE;

	while (whole < table->size)
		whole *= 2;
	for (size_t i = 0; i < table->segment_count; i++) {
		const struct peerprobe_segment *segment = &table->segments[i];

		/* Where one segment continues another, there is no boundary. */
		if (i && segment->dma_address == segment[-1].dma_address + segment[-1].length)
			continue;
		in_the_way |= segment->offset | segment->dma_address;
	}
	in_the_way |= whole;
	return in_the_way & -in_the_way;
}
