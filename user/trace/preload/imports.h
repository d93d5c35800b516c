/* SPDX-License-Identifier: MIT */
/* Memory that comes into Level Zero by an IPC handle or an fd, and its tie to the exporter's. */
#ifndef TRACER_IMPORTS_H
#define TRACER_IMPORTS_H

#include "level_zero/hooks.h"
#include "trace/judge.h"

void imports_begin(const struct pp_event *event);
/* The kernel has just imported @fd for this thread. */
void imports_note_fd(int fd);
/* This thread has made the duplicate @fd. In an import, that is the driver's. */
void imports_note_duplicate(int fd);
void imports_failed(const struct pp_event *event);
/* The import has given @allocation, whose origin is filled in here. */
void imports_end(const struct pp_event *event, struct pp_allocation *allocation);

/* An IPC mapping has been added to the live allocations (@change is 1), or taken away (-1). */
void imports_count_holder(const struct pp_allocation *allocation, int change);

/*
 * @call gives a device the @address, which is in @allocation. Returns the addresses around it
 * that are as good until the ledger changes, which may be none.
 */
struct pp_interval imports_judge_use(const struct pp_allocation *allocation, uint64_t address,
				     const char *call);

#endif
