/* SPDX-License-Identifier: MIT */
/*
 * Only root can ask the kernel whether it allows a route. Anyone can try it, with a buffer that may
 * lie only in VRAM: xe refuses that to a peer for which it would move another to system memory.
 */
#ifndef PP_TRIAL_H
#define PP_TRIAL_H

#include "import.h"
#include "judge/route.h"

/* For a mover that attaches itself. @gpu is a PCI address. */
enum pp_trial pp_try_route(struct peerprobe_peer *peer, const char *gpu);

/* Could the exporter migrate this buffer if such a mover bound to it? */
bool pp_binding_could_move(const struct peerprobe_import *import);

#endif
