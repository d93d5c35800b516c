/* SPDX-License-Identifier: MIT */
/*
 * What traced processes tell 'peerprobe trace'. All of them map one log, so writing
 * takes no fd and no lock, and what was written survives a crash.
 */
#ifndef PP_TRACE_LOG_H
#define PP_TRACE_LOG_H

#include "base/evidence.h"
#include "judge/finding.h"

/* The environment variable that has the log's path. */
#define PP_TRACE_LOG "PEERPROBE_TRACE_LOG"
#define PP_TRACE_RECORDS 4096

enum pp_trace_counter {
	PP_COUNT_PROCESSES, /* that initialised Level Zero */
	PP_COUNT_ALLOCATIONS,
	PP_COUNT_EXPORTS,
	PP_COUNT_JUDGED,
	PP_COUNT_CONFIRMED,
	PP_COUNT_PEER_TO_PEER, /* confirmed by DMA in VRAM */
	PP_COUNT_UNDECIDED,
	PP_COUNT_FINDINGS,
	PP_COUNT_NOTES,
	PP_COUNTERS,
};

/* A finding if its verdict is a failure, and otherwise a note. It holds no pointers. */
struct pp_trace_record {
	bool whole; /* set last */
	struct pp_finding finding;
	char remedy[128];
	int pid;
	struct pp_optional rank;
	char call[32];
	char library[128];
	enum peerprobe_memory memory;
	uint64_t size;
	uint64_t pointer;
	struct pp_optional claimed_offset;
	struct pp_optional true_offset;
	struct pp_optional length;
	struct pp_optional dmabuf_size;
	bool proved;
	enum pp_engine engine;
	enum pp_placement placement;
};

struct pp_trace_log {
	bool confirm;
	char peer[64];
	uint64_t counters[PP_COUNTERS];
	/* Kept apart, so that notes never crowd a finding out. */
	struct pp_trace_record findings[PP_TRACE_RECORDS];
	struct pp_trace_record notes[PP_TRACE_RECORDS];
};

/* A new log, and a path by which children can open it while this process lives. */
int pp_trace_log_create(struct pp_trace_log **log, char *path, size_t size);

/* NULL if @path is no log of this release. */
struct pp_trace_log *pp_trace_log_open(const char *path);

/* Add 1 to a counter, and return its previous value. */
uint64_t pp_trace_count(struct pp_trace_log *log, enum pp_trace_counter counter);

/* Append a copy of @record, with this process's pid and rank filled in. */
void pp_trace_log_add(struct pp_trace_log *log, const struct pp_trace_record *record);

/* This process's rank, as MPI launchers and Slurm give it. */
struct pp_optional pp_trace_rank(void);

#endif
