/* SPDX-License-Identifier: MIT */
/* Make one report of what the runners send, and pass each piece on to whoever is watching. */
#ifndef PP_CHECK_RECORDER_H
#define PP_CHECK_RECORDER_H

#include "cli/journal.h"
#include "cli/live.h"
#include "cli/progress.h"
#include "kernel_log.h"
#include "request.h"

struct recorder {
	const struct check_request *request;
	struct output *output;
	json_object *report; /* NULL until the first head */
	json_object *places; /* of the results, by name */
	json_object *waiting; /* events whose case has no result yet */
	json_object *last_failure; /* for expect_follow() */
	unsigned int runners; /* that had devices */
	uint64_t round; /* of the present runner */
	uint64_t start_ns, next_mark_ns, next_restart_ns;
	uint64_t bytes; /* that the peer has moved */
	struct progress progress;
	struct journal journal;
	struct live live;
	struct kernel_log log;
};

/* @output has been prepared. */
void recorder_init(struct recorder *recorder, const struct check_request *request,
		   struct output *output);

/* Each takes a runner's packet, and frees it. The first says whether that runner has a GPU. */
bool recorder_head(struct recorder *recorder, json_object *head);
void recorder_begin(struct recorder *recorder, json_object *running);
void recorder_result(struct recorder *recorder, json_object *result);
void recorder_round(struct recorder *recorder, json_object *soak);

/* Take the result at this index out of the report. */
void recorder_forget(struct recorder *recorder, size_t index);

/* Take what the kernel has logged meanwhile. */
void recorder_glance(struct recorder *recorder);

/* Returns the finished report, which is the caller's. The journal is still to be removed. */
json_object *recorder_finish(struct recorder *recorder, bool complete);

#endif
