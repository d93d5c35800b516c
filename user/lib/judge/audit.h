/* SPDX-License-Identifier: MIT */
/* The faults that show in a segment table alone, before any byte is moved. */
#ifndef PP_AUDIT_H
#define PP_AUDIT_H

#include "base/table.h"
#include "finding.h"

/* What PCI gives a device whose driver sets no limit. */
#define PP_DEFAULT_MAX_SEGMENT (64 * KIB)

/* Note in @finding that the fault shows at @offset. */
void pp_table_mark(const struct pp_table *table, uint64_t offset, struct pp_finding *finding);

/* True if the table is sound. Otherwise @finding has its first fault of the Table family. */
bool pp_table_audit(const struct pp_table *table, uint32_t max_segment, struct pp_finding *finding);

#endif
