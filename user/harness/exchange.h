/* SPDX-License-Identifier: MIT */
#ifndef PP_EXCHANGE_H
#define PP_EXCHANGE_H

#include "judge/route.h"
#include "peer/import.h"
#include "rig.h"
#include "sink.h"

/*
 * Two cases on one range: the owner writes and the peer reads, then the reverse.
 * @read names the range. @write may be NULL. Both are filled in. The caller has begun @read, and
 * @sink, which may be NULL, is told when @write begins.
 */
void pp_exchange(struct pp_rig *rig, struct peerprobe_import *import, const struct pp_route *route,
		 struct pp_result *read, struct pp_result *write, const struct pp_sink *sink);

/* Only the peer's half of that. The owner has written, and is yet to judge the peer's write. */
void pp_exchange_unverified(struct pp_rig *rig, struct peerprobe_import *import,
			    const struct pp_route *route, struct pp_result *read,
			    struct pp_result *write, const struct pp_sink *sink);

/* The verdict on a @write that cannot follow, because its @read did not pass. */
void pp_skip_write(const struct pp_result *read, struct pp_result *write);

/* The peer reads what the owner wrote last, wherever the buffer now lies. */
bool pp_exchange_reread(struct pp_rig *rig, struct peerprobe_import *import,
			const struct pp_route *route, struct pp_result *read);

bool pp_rig_is_vram(const struct pp_rig *rig, const struct pp_route *route);

#endif
