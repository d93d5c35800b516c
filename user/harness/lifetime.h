/* SPDX-License-Identifier: MIT */
/* Does the exporter keep its side of the contract when a buffer moves, and when it is unmapped? */
#ifndef PP_LIFETIME_H
#define PP_LIFETIME_H

#include "exchange.h"

/* Provoke an eviction of the rig's target from under a dynamic or pinned @import. */
void pp_check_move(struct pp_rig *rig, struct peerprobe_import *import,
		   const struct pp_route *route, struct pp_result *result);

/* Release @import, and see that the peer can reach none of it any more. */
void pp_check_unmap(struct peerprobe_import *import, struct pp_result *result);

#endif
