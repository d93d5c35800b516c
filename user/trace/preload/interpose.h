/* SPDX-License-Identifier: MIT */
/* What it takes to stand in for a function of another library. */
#ifndef TRACER_INTERPOSE_H
#define TRACER_INTERPOSE_H

#include <stdbool.h>

#define INTERPOSED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* Set while this thread is in the tracer, or in a call that it has already judged. */
extern __thread bool inside_tracer;

/* The function that we stand in for, which may be in a @library that was loaded privately. */
void *find_original(const char *library, const char *name);

bool is_called_by_driver(const void *caller);

#endif
