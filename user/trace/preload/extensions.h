/* SPDX-License-Identifier: MIT */
/* Functions that a program gets from the driver by name, and then calls past the tracing layer. */
#ifndef TRACER_EXTENSIONS_H
#define TRACER_EXTENSIONS_H

#include "level_zero/hooks.h"

void extensions_add_hooks(struct pp_hooks *hooks);

#endif
