/* SPDX-License-Identifier: MIT */
/* The IPC handles that this process has made, from their making until they are put. */
#ifndef TRACER_HANDLES_H
#define TRACER_HANDLES_H

#include "level_zero/hooks.h"
#include "trace/judge.h"

/* Returns the handle's key, which is never 0. @share is the memory's, and may be NULL. */
uint64_t handles_note_made(const char *handle, struct pp_share *share);

/* The program has got that fd or handle in another way, and so may have a put to make for it. */
void handles_note_recalled(int fd, uint64_t offset);

void handles_note_freed(const struct pp_allocation *allocation);
void handles_judge_put(const struct pp_event *event);
void handles_forget_all(void);

#endif
