/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PP_TABLE_H
#define PP_TABLE_H

#include <linux/scatterlist.h>

#include "peer.h"

/* An exporter's sg_table as arrays, so that it can be paged through and searched. */
struct pp_table {
	struct peerprobe_segment *segments;
	struct peerprobe_run *runs;
	u32 segment_count;
	u32 run_count;
};

int pp_table_resolve(struct pp_table *table, struct sg_table *sgt, struct device *peer,
		     struct pci_dev *gpu);
int pp_table_find_leaks(const struct pp_table *table, struct device *peer,
			struct peerprobe_ioc_release *result);
void pp_table_free(struct pp_table *table);
const struct peerprobe_run *pp_table_find(const struct pp_table *table, u64 offset);

#endif
