/* SPDX-License-Identifier: MIT */
/* What the program still holds of memory that it has no more use for. */
#ifndef TRACER_LEAKS_H
#define TRACER_LEAKS_H

#include "level_zero/hooks.h"

void leaks_report_fds(void);

/* An allocation has failed for want of VRAM, or one has succeeded. */
void leaks_out_of_vram(const struct pp_event *event);
void leaks_allocated(const struct pp_event *event);

#endif
