/* SPDX-License-Identifier: GPL-2.0 */
/* A batch of ranges, and the two ways to copy one. All run under the import's reservation. */
#ifndef PP_COPY_H
#define PP_COPY_H

#include <linux/sched/signal.h>

#include "import.h"
#include "staging.h"

struct pp_batch {
	struct pp_import *import;
	struct pp_staging *staging;
	const struct peerprobe_range *ranges;
	u32 count;
	bool write;
	bool interruptible; /* by signals that are not fatal too */
	u64 failed_offset;
};

/* Part of a range that is contiguous on both sides. Start from all zeros. */
struct pp_piece {
	u64 offset;
	size_t length;
	const struct peerprobe_run *run; /* NULL past the end of the table */
	u64 run_offset;
	const struct pp_chunk *chunk;
	size_t chunk_offset;
	/* Where the next piece starts. */
	u32 range;
	u64 done;
};

static inline bool pp_batch_next(const struct pp_batch *batch, struct pp_piece *piece)
{
	const struct peerprobe_range *range = &batch->ranges[piece->range];
	size_t chunk_size = batch->staging->chunk_size;
	size_t staging_offset;

	if (piece->range == batch->count)
		return false;

	staging_offset = range->staging_offset + piece->done;
	piece->chunk = &batch->staging->chunks[staging_offset / chunk_size];
	piece->chunk_offset = staging_offset % chunk_size;
	piece->offset = range->offset + piece->done;
	piece->length = min_t(u64, range->length - piece->done, chunk_size - piece->chunk_offset);
	piece->run = pp_table_find(&batch->import->table, piece->offset);
	if (piece->run) {
		piece->run_offset = piece->offset - piece->run->offset;
		piece->length = min_t(u64, piece->length, piece->run->length - piece->run_offset);
	}

	piece->done += piece->length;
	if (piece->done == range->length) {
		piece->range++;
		piece->done = 0;
	}
	return true;
}

/* Not signal_pending(), which try_prepare() makes true. */
static inline bool pp_batch_is_interrupted(const struct pp_batch *batch)
{
	return batch->interruptible ? task_sigpending(current) : fatal_signal_pending(current);
}

int pp_copy_cpu(struct pp_batch *batch);
int pp_copy_dma(struct pp_batch *batch);

#endif
