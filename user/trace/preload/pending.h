/* SPDX-License-Identifier: MIT */
/* This process's unfinished GPU writes, and which events can be believed about them. */
#ifndef TRACER_PENDING_H
#define TRACER_PENDING_H

#include "trace/writes.h"

/* An event or a pool is new, or is @trusted no more: others may reset it, or none can ask. */
void pending_set_trust(const void *handle, bool trusted);
bool pending_is_trusted(const void *handle);

/* The event, pool, fence, list or queue is done or is being reset; or is being destroyed. */
void pending_forget(const void *handle);
void pending_destroy(const void *handle);

void pending_submit(struct pp_witness stream, struct pp_gpu_command command);

/* Something has happened that may have touched any event. */
void pending_clear(void);
/* From now on, the program may append commands that we do not see. */
void pending_expect_unseen(void);
/* From now on, commands may be captured in a graph, and not run. */
void pending_stop(void);

bool pending_any(void);
bool pending_find(uint64_t address, uint64_t length, struct pp_write *write);

void pending_forget_all(void);

#endif
