/* SPDX-License-Identifier: MIT */
/* A mapping as the module reports it, and what can be told from that alone. */
#ifndef PP_TABLE_H
#define PP_TABLE_H

#include "finding.h"

/* What PCI gives a device whose driver sets no limit. */
#define PP_DEFAULT_MAX_SEGMENT (64 * KIB)

struct pp_table {
	uint64_t size; /* of the dma-buf */
	struct peerprobe_segment *segments;
	struct peerprobe_run *runs;
	size_t segment_count;
	size_t run_count;
};

enum pp_placement {
	PP_PLACEMENT_UNKNOWN,
	PP_PLACEMENT_VRAM,
	PP_PLACEMENT_SYSTEM,
	PP_PLACEMENT_MIXED = PP_PLACEMENT_VRAM | PP_PLACEMENT_SYSTEM,
};

/* NULL for unknown. */
extern const char *const pp_placement_names[];

/* The run that holds a byte, or NULL if the table ends before it. */
const struct peerprobe_run *pp_table_find(const struct pp_table *table, uint64_t offset);

enum pp_placement pp_table_placement(const struct pp_table *table, uint64_t offset,
				     uint64_t length);

uint64_t pp_table_longest_segment(const struct pp_table *table);

/* Do two tables of one dma-buf lead every byte to the same physical address? */
bool pp_table_same_memory(const struct pp_table *a, const struct pp_table *b);

/* The largest page with which a NIC could map all of it, at an iova aligned like the offset. */
uint64_t pp_table_page_size(const struct pp_table *table);

/* Note in @finding that the fault shows at @offset. */
void pp_table_mark(const struct pp_table *table, uint64_t offset, struct pp_finding *finding);

/* True if the table is sound. Otherwise @finding has its first fault of the Table family. */
bool pp_table_audit(const struct pp_table *table, uint32_t max_segment, struct pp_finding *finding);

#endif
