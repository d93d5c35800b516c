/* SPDX-License-Identifier: MIT */
/* The calls by which memory leaves Level Zero as an fd or an IPC handle. */
#ifndef TRACER_EXPORTING_H
#define TRACER_EXPORTING_H

#include "level_zero/hooks.h"

void exporting_allocation(const struct pp_event *event);
void exporting_physical(const struct pp_event *event);
void exporting_recalled(const struct pp_event *event);

#endif
