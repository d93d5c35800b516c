/* SPDX-License-Identifier: MIT */
/*
 * What traced processes tell 'peerprobe trace'. All of them map one log, so writing
 * takes no fd and no lock, and what was written survives a crash.
 */
#ifndef PP_TRACE_LOG_H
#define PP_TRACE_LOG_H

#include "base/evidence.h"
#include "judge/finding.h"

#define PP_TRACE_RECORDS 4096
#define PP_TRACE_PROGRAMS 1024
#define PP_TRACE_KEY_SIZE 33

enum pp_trace_counter {
	PP_COUNT_PROCESSES, /* that initialised Level Zero */
	PP_COUNT_ALLOCATIONS,
	PP_COUNT_EXPORTS,
	PP_COUNT_JUDGED,
	PP_COUNT_CONFIRMED,
	PP_COUNT_PEER_TO_PEER, /* confirmed by a device, in VRAM */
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
	uint8_t by_table; /* else the accounting gave the placement */
};

/* A family is the records of one kind, from one call in one library. */
struct pp_trace_tally {
	uint64_t key; /* 0 if its record is unused */
	uint64_t repeats;
	uint64_t unlisted; /* others of its family, for which there was no room */
};

struct pp_trace_list {
	struct pp_trace_tally tallies[PP_TRACE_RECORDS];
	struct pp_trace_record records[PP_TRACE_RECORDS];
};

/*
 * A process that cannot reach the log cannot say so there. So whoever starts a program says that
 * it is awaited, and the program says when it has arrived. What is still awaited went unseen.
 */
enum pp_trace_stage {
	PP_STAGE_LOG, /* the tracer is loaded, and has the log */
	PP_STAGE_HOOKS, /* it hears of Level Zero's calls */
	PP_STAGES,
};

struct pp_trace_awaited {
	uint32_t key;
	uint32_t count;
	char name[64]; /* without its directory; empty if unknown */
};

struct pp_trace_log {
	char key[PP_TRACE_KEY_SIZE]; /* random, and known to the traced processes alone */
	bool confirm;
	uint8_t engine; /* an enum pp_engine */
	char peer[64];
	uint64_t counters[PP_COUNTERS];
	struct pp_trace_awaited awaited[PP_STAGES][PP_TRACE_PROGRAMS];
	/* Kept apart, so that notes never crowd a finding out. */
	struct pp_trace_list findings;
	struct pp_trace_list notes;
};

/* Add 1 to a counter, and return its previous value. */
uint64_t pp_trace_count(struct pp_trace_log *log, enum pp_trace_counter counter);

/* Append a copy of @record, with this process's pid and rank filled in, or count it as a repeat. */
void pp_trace_log_add(struct pp_trace_log *log, const struct pp_trace_record *record);

/* Both are safe in a child of vfork(). The second returns false if @program was not awaited. */
void pp_trace_await(struct pp_trace_log *log, enum pp_trace_stage stage, const char *program);
bool pp_trace_arrive(struct pp_trace_log *log, enum pp_trace_stage stage, const char *program);

#endif
