/* SPDX-License-Identifier: MIT */
/* Tell trouble with the machine, such as a lost device or a low limit, from a case's own fault. */
#ifndef PP_TROUBLE_H
#define PP_TROUBLE_H

#include "harness/sources/source.h"
#include "judge/route.h"
#include "result.h"
#include "roll.h"

/* For a case that could not get its memory. Call it while what the case did get is still held. */
void pp_blame_limits(struct pp_result *result);

/*
 * For a case that did not pass. If the GPU or the peer is lost, the case becomes that failure,
 * and the last. @roll may be NULL.
 */
void pp_blame_machine(const struct pp_roll *roll, const struct pp_route *route,
		      const struct pp_workspace *workspace, struct pp_result *result);

/* Fill in @finding for the GPU at @address, which the roll misses. */
void pp_found_gpu_unbound(struct pp_finding *finding, const char *address);

#endif
