/* SPDX-License-Identifier: MIT */
/* The module attaches for the peer's PCI function, and shows the exporter's segment table. */
#ifndef PP_TABLE_WITNESS_H
#define PP_TABLE_WITNESS_H

#include "witness.h"

extern const struct pp_witness pp_table_witness;

#endif
