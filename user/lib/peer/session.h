/* SPDX-License-Identifier: MIT */
/*
 * A peer's session with the module, and its attachments. The module's movers and its witness share
 * them, so opening what is open, or closing what is closed, does nothing.
 */
#ifndef PP_SESSION_H
#define PP_SESSION_H

#include "import.h"
#include "judge/route.h"

int pp_session_open(struct peerprobe_peer *peer);
void pp_session_close(struct peerprobe_peer *peer);

int pp_session_attach(struct peerprobe_import *import, const struct pp_binding *binding);
void pp_session_detach(struct peerprobe_import *import, struct pp_unmap_audit *audit);

/* PP_UNREACHABLE if the kernel allows no route, @gpu is no PCI address, or there is no session. */
int pp_peer_distance(const struct peerprobe_peer *peer, const char *gpu);

#endif
