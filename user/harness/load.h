/* SPDX-License-Identifier: MIT */
/*
 * Other work beside the cases, whose bytes are verified too. Each kind has a process of its own, so
 * that a fault of the runtime in one cannot show up in another, or in a case.
 */
#ifndef PP_LOAD_WORK_H
#define PP_LOAD_WORK_H

#include "check.h"
#include "load_worker.h"

/* By enum pp_load_kind. Ends with NULL. */
extern const char *const pp_load_names[];

struct pp_load {
	struct pp_load_process {
		struct pp_load_order order;
		int pid;
		int socket; /* -1 once it has ended */
		bool has_news;
		struct pp_result result; /* which has no name while the process has no work */
	} processes[PP_MAX_LOADS];
	size_t count;
};

/*
 * Before Level Zero is initialised, after which a process cannot fork. @kinds has a bit for each
 * enum pp_load_kind. Returns 0, or a negative errno with a message.
 */
int pp_load_fork(struct pp_load *load, unsigned int kinds);

/* Returns once all have begun to work. */
void pp_load_start(struct pp_load *load, const struct pp_check *check);

/* Give @sink a result for each process that has finished a step since the last call. */
void pp_load_report(struct pp_load *load, const struct pp_sink *sink);

/* Returns once each has finished the step at hand, and gone. */
void pp_load_stop(struct pp_load *load);

#endif
