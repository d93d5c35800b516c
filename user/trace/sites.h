/* SPDX-License-Identifier: MIT */
/*
 * Where in the program something happened. The log keeps each backtrace once, as offsets into
 * files, so that any process can refer to it and 'peerprobe trace' can name its functions later.
 */
#ifndef PP_TRACE_SITES_H
#define PP_TRACE_SITES_H

#include "base/util.h"

#define PP_TRACE_FRAMES 8
#define PP_TRACE_STACKS 16384
#define PP_TRACE_OBJECTS 1024

struct pp_site {
	int pid; /* 0 if it has not happened */
	uint32_t stack; /* counted from 1; 0 if there was no room */
};

enum pp_step {
	PP_STEP_ALLOCATED,
	PP_STEP_EXPORTED,
	PP_STEP_IMPORTED,
	PP_STEP_MAPPED, /* for the CPU */
	PP_STEP_REGISTERED,
	PP_STEP_WRITTEN, /* by a GPU command that has not finished */
	PP_STEP_FREED,
	PP_STEPS,
};

/* What has happened to some memory. */
struct pp_history {
	struct pp_site steps[PP_STEPS];
};

/* A program or a shared library. */
struct pp_trace_object {
	char path[256];
	uint8_t build_id[32];
	uint8_t build_id_size;
};

struct pp_trace_stack {
	char call[56];
	struct pp_trace_frame {
		uint64_t object; /* counted from 1; 0 after the last frame */
		uint64_t address; /* of the call's last byte, as the object's file counts */
	} frames[PP_TRACE_FRAMES];
};

struct pp_trace_sites {
	uint64_t object_keys[PP_TRACE_OBJECTS];
	uint64_t stack_keys[PP_TRACE_STACKS];
	struct pp_trace_object objects[PP_TRACE_OBJECTS];
	struct pp_trace_stack stacks[PP_TRACE_STACKS];
};

/* Both compare all bytes, so unused ones must be 0. They return a number from 1, or 0 if full. */
uint32_t pp_trace_add_object(struct pp_trace_sites *sites, const struct pp_trace_object *object);
/* The last quarter of the table is kept for stacks that are @of_finding. */
uint32_t pp_trace_add_stack(struct pp_trace_sites *sites, const struct pp_trace_stack *stack,
			    bool of_finding);

#endif
