/* SPDX-License-Identifier: MIT */
#ifndef PP_HARNESS_PEERS_H
#define PP_HARNESS_PEERS_H

#include "check.h"

/* Open the main peer for the GPU at @gpu, and unless that was named, the others. */
int pp_check_open_peers(struct pp_check *check, const struct pp_check_options *options,
			const char *gpu);

/* Add a sentence to the check's left_out. */
void pp_check_leave_out(struct pp_check *check, const char *why);

#endif
