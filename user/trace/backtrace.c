// SPDX-License-Identifier: MIT
/*
 * Unwinding costs more than all else that the tracer does for an allocation. So a thread remembers
 * where on its stack each return address lay. If they all lie there again, the path is the same.
 * libunwind has such a cache, but it opens a pipe and replaces the program's C++ unwinder.
 */
#include <unwind.h>

#include "base/util.h"
#include "backtrace.h"

#define PATHS 8

struct path {
	void *const *frame; /* of pp_backtrace(); NULL if the path cannot be recognised again */
	int depth;
	void *returns[PP_BACKTRACE_DEPTH];
	uint32_t places[PP_BACKTRACE_DEPTH]; /* in words above the frame */
};

struct walk {
	struct path path;
	bool has_left_us;
};

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *data)
{
	void *const *place = (void **)_Unwind_GetCFA(context) - 1;
	void *address = (void *)_Unwind_GetIP(context);
	struct walk *walk = data;
	struct path *path = &walk->path;
	uintptr_t words = ((uintptr_t)place - (uintptr_t)path->frame) / sizeof(void *);

	if (!walk->has_left_us) {
		walk->has_left_us = true;
		return _URC_NO_REASON;
	}
	if (!address)
		return _URC_END_OF_STACK;
	/* A signal's frame, or another architecture, keeps the address elsewhere. */
	if (words > UINT32_MAX || (path->frame && *place != address))
		path->frame = NULL;
	path->places[path->depth] = words;
	path->returns[path->depth++] = address;
	return path->depth < PP_BACKTRACE_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* From the inside out, since only a frame that is still there vouches for the next one's place. */
__attribute__((no_sanitize("address"))) static bool is_current(const struct path *path)
{
	for (int i = 0; i < path->depth; i++)
		if (path->frame[path->places[i]] != path->returns[i])
			return false;
	return true;
}

static int copy_out(const struct path *path, void **returns)
{
	for (int i = 0; i < path->depth; i++)
		returns[i] = path->returns[i];
	return path->depth;
}

__attribute__((noinline)) int pp_backtrace(void **returns)
{
	static __thread struct path paths[PATHS];
	static __thread unsigned int walks;
	void *const *frame = __builtin_frame_address(0);
	struct walk walk;

	for (int i = 0; i < PATHS; i++)
		if (paths[i].frame == frame && is_current(&paths[i]))
			return copy_out(&paths[i], returns);
	walk = (struct walk){ { frame } };
	_Unwind_Backtrace(step, &walk);
	paths[walks++ % PATHS] = walk.path;
	return copy_out(&walk.path, returns);
}
