/* SPDX-License-Identifier: MIT */
/*
 * What traced processes tell 'peerprobe trace'. All of them map one log, so writing
 * takes no fd and no lock, and what was written survives a crash.
 */
#ifndef PP_TRACE_LOG_H
#define PP_TRACE_LOG_H

#include "base/evidence.h"
#include "base/parse.h"
#include "judge/finding.h"
#include "ledger.h"

#define PP_TRACE_RECORDS 4096
#define PP_TRACE_PASSES 1024
#define PP_TRACE_DOUBTS 1024
#define PP_TRACE_DEVICES 32
#define PP_TRACE_STRIPES 256
#define PP_TRACE_PROGRAMS 1024
#define PP_TRACE_KEY_SIZE 33

enum pp_trace_counter {
	PP_COUNT_PROCESSES, /* that initialised Level Zero */
	PP_COUNT_ALLOCATIONS,
	PP_COUNT_EXPORTS,
	PP_COUNT_JUDGED, /* registrations, as are the next four */
	PP_COUNT_CONFIRMED,
	PP_COUNT_PEER_TO_PEER, /* confirmed by a device, in VRAM */
	PP_COUNT_UNDECIDED,
	PP_COUNT_REFUSED,
	PP_COUNT_OPENS, /* of IPC handles, that were judged */
	PP_COUNT_MAPPINGS, /* by mmap(), that were judged */
	PP_COUNT_FINDINGS,
	PP_COUNT_NOTES,
	PP_COUNT_PASSES,
	PP_COUNTERS,
};

/* By its verdict a pass, a finding, or for a skip a note. It holds no pointers. */
struct pp_trace_record {
	bool whole; /* set last */
	struct pp_finding finding;
	char remedy[128];
	int pid;
	struct pp_optional rank;
	char call[56];
	char library[128];
	uint32_t stack; /* of that call */
	struct pp_history history;
	uint8_t gpu, nic; /* their places in the log, counted from 1; or 0 */
	int error; /* the errno of a refusal */
	struct pp_optional fd;
	struct pp_optional iova;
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
 * A doubt is a finding that the program may still disprove, as by registering the memory another
 * way. It waits in the log, so that it stands if the program crashes first.
 */
struct pp_trace_doubt {
	uint64_t taken;
	uint64_t repeats;
	bool of_forerunner; /* see pp_trace_close_doubts() */
	struct pp_trace_record record;
};

struct pp_trace_gpu {
	struct pp_text address;
	struct pp_text runtime_version;
	struct pp_text loader_version;
	char model[256];
	uint64_t vram_size;
	bool used;
};

struct pp_trace_nic {
	char name[64];
	bool takes_dmabufs;
	bool lacks_dmabufs; /* by its answer to fd -1 */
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
	bool no_transfers;
	uint8_t engine; /* an enum pp_engine */
	char peer[64];
	uint64_t counters[PP_COUNTERS];
	struct pp_trace_awaited awaited[PP_STAGES][PP_TRACE_PROGRAMS];
	/* Kept apart, so that nothing ever crowds a finding out. */
	struct pp_trace_list findings;
	struct pp_trace_list notes;
	struct pp_trace_list passes;
	struct pp_trace_doubt doubts[PP_TRACE_DOUBTS];

	uint64_t clock; /* orders allocations, exports and registrations, across processes */
	uint64_t forerunners; /* that were doubted */
	uint64_t unopened_handles; /* whose memory had been used, and was then freed */
	/* Work requests that were judged. Threads that share a cache line slow each other. */
	struct {
		uint64_t count;
		uint64_t padding[7];
	} transfers[PP_TRACE_STRIPES];

	uint64_t gpu_keys[PP_TRACE_DEVICES];
	uint64_t nic_keys[PP_TRACE_DEVICES];
	struct pp_trace_gpu gpus[PP_TRACE_DEVICES];
	struct pp_trace_nic nics[PP_TRACE_DEVICES];
	struct pp_trace_sites sites;
	struct pp_trace_ledger ledger;
};

/* A number that is greater than any before it. */
uint64_t pp_trace_tick(struct pp_trace_log *log);

/* Add 1 to a counter, and return its previous value. */
uint64_t pp_trace_count(struct pp_trace_log *log, enum pp_trace_counter counter);

/* For a copy that was taken from the log, where a traced program could have written anything. */
void pp_trace_terminate_texts(struct pp_trace_record *record);

/* Append a copy of @record, or count it as a repeat. */
void pp_trace_log_add(struct pp_trace_log *log, const struct pp_trace_record *record);

/*
 * Keep @record as a doubt, and put its number in @doubt. If that has one already, this counts as
 * a repeat of it. Without room for a doubt, the record is a note.
 */
void pp_trace_doubt(struct pp_trace_log *log, uint32_t *doubt,
		    const struct pp_trace_record *record);

/* End @doubt, if there is one. It stands with PP_FAIL, is a note with PP_SKIP, or is dropped. */
void pp_trace_settle(struct pp_trace_log *log, uint32_t *doubt, enum pp_verdict verdict);

/*
 * Once the program has ended, make findings of the doubts that are left. Those of a forerunner
 * are notes if the program left other handles unopened too, since that is then its habit.
 */
void pp_trace_close_doubts(struct pp_trace_log *log);

/* These add the device if it is new, and return its place counted from 1, or 0 if there is none. */
uint8_t pp_trace_add_gpu(struct pp_trace_log *log, const struct pp_trace_gpu *gpu);
uint8_t pp_trace_add_nic(struct pp_trace_log *log, const char *name);

/* Both are safe in a child of vfork(). The second returns false if @program was not awaited. */
void pp_trace_await(struct pp_trace_log *log, enum pp_trace_stage stage, const char *program);
bool pp_trace_arrive(struct pp_trace_log *log, enum pp_trace_stage stage, const char *program);

#endif
