/* SPDX-License-Identifier: MIT */
/* The program's live Level Zero memory, as the hooks tell of it. */
#ifndef TRACER_MEMORY_H
#define TRACER_MEMORY_H

#include "level_zero/hooks.h"
#include "trace/judge.h"

void memory_handle(struct pp_hooks *hooks, const struct pp_event *event);

/* The kernel has just imported @fd for this thread. */
void memory_note_import(int fd);

/* Copy the allocation that holds @address, if there is one. */
bool memory_get(uint64_t address, struct pp_allocation *allocation);

/* Does nothing once the allocation with that @serial has been freed. */
void memory_count_registration(uint64_t address, uint64_t serial, int change);

void memory_forget_all(void);

#endif
