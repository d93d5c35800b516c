/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_NUMA_H
#define PP_CHECK_NUMA_H

#include "base/table.h"

/* The NUMA node of the byte at @offset. Unknown unless it lies in RAM and sysfs says. */
struct pp_optional pp_numa_node(const struct pp_table *table, uint64_t offset);

#endif
