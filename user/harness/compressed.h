/* SPDX-License-Identifier: MIT */
/*
 * A GPU may keep plain device memory compressed. A peer then reads the pattern right, since that
 * does not compress, and a constant wrong.
 *
 * An IPC handle can decompress a pool for good, and our query gets one to learn the offset. An
 * export alone does not, if the pool's first byte is free. So the peer first reads the whole pool
 * as a client that only exports would hand it over, and the bytes are judged afterwards.
 */
#ifndef PP_COMPRESSED_H
#define PP_COMPRESSED_H

#include "judge/route.h"
#include "result.h"
#include "rig.h"

/* Before anything else shares memory of that size. A pass unless a constant came out wrong. */
struct pp_finding pp_take_first_look(struct pp_workspace *workspace, const struct pp_source *source,
				     uint64_t size, uint64_t key, const struct pp_route *route,
				     enum peerprobe_attach attach);

/* Rename or fail a @read that shows compression, given how the import's earlier reads went. */
void pp_blame_compression(const struct pp_rig *rig, const struct pp_route *route,
			  bool patterns_passed, struct pp_result *read);

#endif
