/* SPDX-License-Identifier: MIT */
/* The calls that make and end Level Zero's memory. */
#ifndef TRACER_LIFETIME_H
#define TRACER_LIFETIME_H

#include "level_zero/hooks.h"

/* An allocation, a virtual mapping or an IPC mapping. */
void lifetime_begin(const struct pp_event *event);
void lifetime_end(const struct pp_event *event);
void lifetime_close_handle(const struct pp_event *event);

void lifetime_begin_physical(const struct pp_event *event);
void lifetime_end_physical(const struct pp_event *event);

void lifetime_end_context(const struct pp_event *event);
/* What the process has not freed is given up. */
void lifetime_end_process(void);

#endif
