/* SPDX-License-Identifier: MIT */
/* Level Zero's calls on command lists, queues, events and fences. */
#ifndef TRACER_COMMANDS_H
#define TRACER_COMMANDS_H

#include "level_zero/hooks.h"

void commands_add_hooks(struct pp_hooks *hooks);

#endif
