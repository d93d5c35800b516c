/* SPDX-License-Identifier: MIT */
/* Other work beside the cases, in threads of its own. Its bytes are verified too. */
#ifndef PP_LOAD_WORK_H
#define PP_LOAD_WORK_H

#include "check.h"

enum pp_load_kind {
	PP_LOAD_GPU,
	PP_LOAD_VRAM,
	PP_LOAD_PEERS,
};

/* By that enum. Ends with NULL. */
extern const char *const pp_load_names[];

struct pp_load;

/* @kinds has a bit for each enum pp_load_kind. NULL if out of memory. It starts out paused. */
struct pp_load *pp_load_create(const struct pp_check *check, unsigned int kinds);
void pp_load_destroy(struct pp_load *load);

/* The @index-th peer that it uses, or NULL past the last. */
const struct peerprobe_peer *pp_load_peer(const struct pp_load *load, size_t index);

void pp_load_start(struct pp_load *load);
/* Returns once each thread has finished the step at hand, and freed what that took. */
void pp_load_pause(struct pp_load *load);

/* Give @sink a result for each thread that has finished a step since the last call. */
void pp_load_report(struct pp_load *load, const struct pp_sink *sink);

/* The most VRAM that a load holds on @gpu. */
uint64_t pp_load_vram(const struct pp_gpu_info *gpu);

#endif
