/* SPDX-License-Identifier: MIT */
/* The program's command lists. A command counts when it is submitted, which may be much later. */
#ifndef TRACER_LISTS_H
#define TRACER_LISTS_H

#include "trace/writes.h"

enum list_type {
	LIST_REGULAR,
	LIST_IMMEDIATE,
	LIST_SYNCHRONOUS, /* an immediate one, whose commands are done when their call returns */
};

struct command {
	const char *call;
	uint64_t source; /* an address that it reads, or 0 */
	struct pp_gpu_command gpu; /* whose target may be set without a length */
};

void lists_add(void *list, enum list_type type);
void lists_reset(void *list);
void lists_remove(void *list);

void lists_append(void *list, struct command *command);
/* Submit the commands of a regular @list to a queue, or to an immediate list. */
void lists_execute(struct pp_witness stream, void *list);

/* A kernel has been given @address, which need not be one. */
void lists_note_argument(uint64_t address, const char *call);

void lists_forget_all(void);

#endif
