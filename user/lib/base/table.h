/* SPDX-License-Identifier: MIT */
/* The segment table that an exporter gave a peer, and the physical extents (runs) behind it. */
#ifndef PP_TABLE_H
#define PP_TABLE_H

#include "evidence.h"
#include "parse.h"

struct pp_table {
	uint64_t size; /* of the dma-buf */
	struct peerprobe_segment *segments;
	struct peerprobe_run *runs;
	size_t segment_count;
	size_t run_count;
};

/* The function that owns a run in a BAR. */
struct pp_text pp_pci_run_owner(const struct peerprobe_run *run);

/* The run that holds a byte, or NULL if the table ends before it. */
const struct peerprobe_run *pp_table_find(const struct pp_table *table, uint64_t offset);

enum pp_placement pp_table_placement(const struct pp_table *table, uint64_t offset,
				     uint64_t length);

uint64_t pp_table_longest_segment(const struct pp_table *table);

#define PP_TABLES_AGREE UINT64_MAX

/* The first offset that two tables of one dma-buf lead to different physical addresses. */
uint64_t pp_table_first_difference(const struct pp_table *a, const struct pp_table *b);

static inline bool pp_table_same_memory(const struct pp_table *a, const struct pp_table *b)
{
	return pp_table_first_difference(a, b) == PP_TABLES_AGREE;
}

/* The largest page with which a NIC could map all of it, at an iova aligned like the offset. */
uint64_t pp_table_page_size(const struct pp_table *table);

#endif
