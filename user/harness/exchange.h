/* SPDX-License-Identifier: MIT */
#ifndef PP_EXCHANGE_H
#define PP_EXCHANGE_H

#include "judge/route.h"
#include "peer/import.h"
#include "result.h"
#include "rig.h"

/*
 * Two cases on one range: the owner writes and the peer reads, then the reverse.
 * @read names the range. @write may be NULL. Both are filled in.
 */
void pp_exchange(struct pp_rig *rig, struct peerprobe_import *import, const struct pp_route *route,
		 struct pp_result *read, struct pp_result *write);

/* The peer reads what the owner wrote last, wherever the buffer now lies. */
bool pp_exchange_reread(struct pp_rig *rig, struct peerprobe_import *import,
			const struct pp_route *route, struct pp_result *read);

bool pp_rig_is_vram(const struct pp_rig *rig, const struct pp_route *route);

#endif
