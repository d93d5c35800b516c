/* SPDX-License-Identifier: MIT */
/* Where each event of the hooks goes. */
#ifndef TRACER_EVENTS_H
#define TRACER_EVENTS_H

#include "level_zero/hooks.h"

void events_handle(struct pp_hooks *hooks, const struct pp_event *event);

#endif
