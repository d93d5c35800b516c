/* SPDX-License-Identifier: MIT */
/* ibv_post_send() and its kin, which are inline and call the operations of a context. */
#ifndef TRACER_POSTS_H
#define TRACER_POSTS_H

#include <infiniband/verbs.h>

/* Watch the work requests of @verbs, and give the @keys by which they will name @mr. */
void posts_watch(struct ibv_context *verbs, uint8_t nic, const struct ibv_mr *mr, uint64_t *keys);

#endif
