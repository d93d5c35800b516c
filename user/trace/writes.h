/* SPDX-License-Identifier: MIT */
/*
 * The GPU's copies and fills that may still be running, and what would show that they are. A write
 * is known to be unfinished only while something that must come first, or that would be the
 * program's earliest news of its end, has yet to happen. When in doubt, it is forgotten.
 */
#ifndef PP_TRACE_WRITES_H
#define PP_TRACE_WRITES_H

#include "sites.h"

#define PP_MAX_WRITES 256

/* Something of Level Zero's that can be asked whether it is done. */
struct pp_witness {
	enum pp_witness_type {
		PP_WITNESS_EVENT,
		PP_WITNESS_FENCE,
		PP_WITNESS_LIST, /* an immediate one */
		PP_WITNESS_QUEUE,
	} type;
	void *handle; /* NULL for none */
};

struct pp_gpu_command {
	uint64_t target, length; /* what it writes; the length is 0 if that is nothing or unknown */
	struct pp_witness signal;
	/* An event that it waits for, or NULL. If it has no target, all that follow wait too. */
	void *gate;
	/* The program may learn of its progress in a way that cannot be asked, as from a kernel. */
	bool tells_host;
	struct pp_site site;
};

struct pp_write {
	uint64_t target, length; /* both 0 for a wait, which holds back later writes */
	void *stream; /* its list or queue */
	struct pp_witness end; /* the stream itself, until a command signals */
	void *gate;
	uintptr_t thread; /* that submitted it, and alone may ask the stream */
	struct pp_site site;
};

struct pp_writes {
	unsigned int count;
	struct pp_write writes[PP_MAX_WRITES]; /* the oldest first */
};

void pp_writes_submit(struct pp_writes *writes, struct pp_witness stream, uintptr_t thread,
		      const struct pp_gpu_command *command);

/* The event, fence, list or queue with this @handle is done, or can no longer be asked. */
void pp_writes_forget(struct pp_writes *writes, const void *handle);

/* A write to the range that is unfinished, or NULL. Those that are not are forgotten. */
const struct pp_write *pp_writes_find(struct pp_writes *writes, uint64_t address, uint64_t length,
				      uintptr_t thread,
				      bool (*is_pending)(struct pp_witness witness));

#endif
