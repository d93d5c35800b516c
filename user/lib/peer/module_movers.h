/* SPDX-License-Identifier: MIT */
/* The module moves bytes with a DMA channel, or with the CPU by following the segment table. */
#ifndef PP_MODULE_MOVERS_H
#define PP_MODULE_MOVERS_H

#include "mover.h"

extern const struct pp_mover pp_dma_mover, pp_cpu_mover;

/* The two share all their state, so a DMA channel can change between them at any time. */
void pp_module_switch_mover(struct peerprobe_peer *peer, const struct pp_mover *mover);

#endif
