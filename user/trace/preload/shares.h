/* SPDX-License-Identifier: MIT */
/* This process's part in the ledger: its exports and frees, and its uses of anyone's exports. */
#ifndef TRACER_SHARES_H
#define TRACER_SHARES_H

#include "trace/judge.h"

/* NULL if @ticket names none, or its memory was freed long ago. */
struct pp_share *shares_get(struct pp_ticket ticket);

/* At the first export of @allocation, which has its inode by now. */
struct pp_ticket shares_add(const struct pp_allocation *allocation, uint64_t dmabuf_size,
			    uint64_t object_id, struct pp_optional start);
void shares_note_export(struct pp_share *share, uint64_t inside, struct pp_site site);
void shares_free(struct pp_share *share, struct pp_site site);

/* A use has reached one share, or all that it covers. That ends any doubt of its type. */
void shares_reach(struct pp_share *share, enum pp_use_type type);
void shares_reach_all(const struct pp_use *use);

/*
 * Judge a use that names no pointer. @record has what the caller knows of the @call. If the use
 * misses, a doubt about it is logged. The result has a meant share only if that is a finding.
 */
struct pp_aim shares_judge_use(const struct pp_use *use, const char *call,
			       const struct pp_trace_record *record);

/* List a use as having reached @share. */
void shares_log_pass(const struct pp_use *use, const struct pp_share *share, const char *call,
		     struct pp_trace_record *record);

#endif
