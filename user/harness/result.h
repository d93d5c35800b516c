/* SPDX-License-Identifier: MIT */
#ifndef PP_RESULT_H
#define PP_RESULT_H

#include "base/evidence.h"
#include "judge/finding.h"
#include "selection.h"
#include "way.h"

/* The remedy of a case that was skipped because a read failed. */
#define PP_FIX_THE_READ "fix the failed read first"

/* In bytes that are to be moved. */
struct pp_work {
	uint64_t done;
	uint64_t total;
};

/* One case of a check, or with a size of 0 a verdict on the run. The strings are borrowed. */
struct pp_result {
	char name[PP_CASE_NAME_SIZE];
	const char *memory;
	const char *style;
	const char *direction;
	const char *gpu;
	const char *peer;
	struct pp_way way;
	struct pp_optional attach; /* how the mover attaches, as far as that is known */
	bool second_attachment; /* the table is not that of the mover's own */
	enum pp_engine engine;
	bool constant;
	bool isolated; /* the runtime saw no other GPU */
	bool pools_forced; /* it was told to pool, although it saw several */
	uint64_t size; /* of the allocation */
	uint64_t offset; /* of the range in it */
	uint64_t length;
	/* Of an allocation that spans several dma-bufs. */
	struct pp_optional part;
	struct pp_optional part_start;
	struct pp_optional seed;
	struct pp_work work; /* in a sweep, how far that has come */

	/* Filled in as far as the case got. */
	uint64_t start_ns; /* by pp_now_ns() */
	uint64_t duration_ns;
	struct pp_optional first_word; /* of the pattern that the case's range was to hold */
	const void *pointer;
	struct pp_optional dmabuf_size;
	struct pp_optional true_offset;
	struct pp_optional claimed_offset; /* if the source gave another */
	bool offset_proved;
	const char *exporter;
	struct pp_region region; /* if its way has an extent; empty until it was registered */
	struct pp_optional segments;
	struct pp_optional longest_segment;
	enum pp_placement placement;
	const char *placement_evidence;
	struct pp_optional numa_node;
	struct pp_finding finding;
	struct pp_optional vram_offsets[PP_MAX_PATCHES]; /* in a sweep, of the finding's patches */
	const char *known_fault; /* of the runtime, which this failure is; or NULL */
	const char *note; /* for the report, on something that changes no verdict; or NULL */
	bool unlisted; /* it has a result only because it did not pass */
	bool ends_run; /* no later case could work */
};

/* A verdict on the whole run, and not on a case. */
static inline struct pp_result pp_result_of_run(const char *name)
{
	struct pp_result result = { .memory = "device",
				    .attach.known = true,
				    .engine = PP_ENGINE_CPU };

	pp_append(result.name, sizeof(result.name), "%s", name);
	return result;
}

/* A driver whose mode is not known may pin, as most do. */
static inline enum peerprobe_attach pp_likely_attach(struct pp_optional attach)
{
	return attach.known ? attach.value : PEERPROBE_ATTACH_PINNED;
}

#endif
