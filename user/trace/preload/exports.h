/* SPDX-License-Identifier: MIT */
/* The dma-bufs that the program has exported, by inode. An unknown inode is ignored. */
#ifndef TRACER_EXPORTS_H
#define TRACER_EXPORTS_H

#include "trace/judge.h"

/* A copy, which is all zeros for an unknown inode. */
struct pp_seen_dmabuf exports_get(uint64_t inode);

/* @allocation has been exported for the first time. False if there is no memory to note it. */
bool exports_join(uint64_t inode, uint64_t size, const struct pp_allocation *allocation,
		  uint64_t object_id);
void exports_leave(uint64_t inode);

void exports_mark_imported(uint64_t inode);
void exports_note_compression(uint64_t inode, uint64_t base, bool decompressed);
void exports_count_registration(uint64_t inode, int change);
void exports_report_leaks(void);
void exports_forget_all(void);

#endif
