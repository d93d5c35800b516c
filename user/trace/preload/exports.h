/* SPDX-License-Identifier: MIT */
/* The dma-bufs that the program has exported or received, by inode. An unknown one is ignored. */
#ifndef TRACER_EXPORTS_H
#define TRACER_EXPORTS_H

#include "trace/judge.h"

/* A copy, which is all zeros for an unknown inode. */
struct pp_seen_dmabuf exports_get(uint64_t inode);

/* @allocation has been exported for the first time. False if there is no memory to note it. */
bool exports_join(uint64_t inode, uint64_t size, const struct pp_allocation *allocation,
		  uint64_t object_id);
void exports_leave(uint64_t inode, const struct pp_allocation *freed);

/* The program has used an fd of @share's dma-buf, which another process may have exported. */
void exports_receive(const struct pp_share *share, struct pp_site site);

void exports_mark_imported(uint64_t inode);
void exports_note_base(uint64_t inode, uint64_t base, bool decompressed);
void exports_count_registration(uint64_t inode, int change);

/* Count what holds each dma-buf, and then call @visit on each, under the lock. */
void exports_survey(void (*visit)(struct pp_seen_dmabuf *dmabuf, void *data), void *data);
void exports_forget_all(void);

#endif
