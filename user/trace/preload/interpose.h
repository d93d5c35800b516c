/* SPDX-License-Identifier: MIT */
/* What it takes to stand in for a function of another library. */
/* checkpatch: COMPLEX_MACRO,MACRO_ARG_REUSE,MACRO_ARG_UNUSED, since they take names. */
#ifndef TRACER_INTERPOSE_H
#define TRACER_INTERPOSE_H

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>

#define INTERPOSED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

enum stand_in {
#define STAND_IN(name, library) STAND_IN_##name,
#include "stand_ins.def"
#undef STAND_IN
	STAND_INS,
};

/* Set while this thread is in the tracer, or in a call that it has already judged. */
extern __thread bool inside_tracer;

/* What the program would have called without us, or NULL. It leaves errno alone. */
void *find_original(enum stand_in function);
#define ORIGINAL(name) ((typeof(name) *)find_original(STAND_IN_##name))

/* Another function of libibverbs, or NULL. */
void *find_verb(const char *name);

/* Run @statement as the tracer, with the program's errno kept. */
#define UNNOTICED(statement)                     \
	do {                                     \
		bool was_inside = inside_tracer; \
		int saved_errno = errno;         \
		inside_tracer = true;            \
		statement;                       \
		inside_tracer = was_inside;      \
		errno = saved_errno;             \
	} while (0)

bool is_called_by_driver(const void *caller);

#endif
