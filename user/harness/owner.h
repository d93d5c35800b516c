/* SPDX-License-Identifier: MIT */
/* A buffer as its owner sees it. The workspace's scratch is a ring of lanes. */
#ifndef PP_OWNER_H
#define PP_OWNER_H

#include "harness/sources/source.h"
#include "judge/mismatch.h"

/* Each returns 0, or the source's error. */
int pp_owner_write(struct pp_buffer *buffer, struct pp_pattern pattern);
/* Of the pattern that the buffer already names. */
int pp_owner_write_part(struct pp_buffer *buffer, uint64_t start, uint64_t end);
int pp_owner_read(struct pp_buffer *buffer, uint64_t start, uint64_t end,
		  struct pp_mismatch *mismatch);

#endif
