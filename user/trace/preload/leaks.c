// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "exports.h"
#include "gpu.h"
#include "leaks.h"
#include "memory.h"
#include "record.h"

/* A cache may wait with its flush until an allocation fails, and then try again. */
static __thread struct {
	uint32_t doubt;
	uint64_t size;
	int pid;
} failure;

static unsigned int count_live_shares(uint64_t inode)
{
	struct pp_share *share = NULL;
	unsigned int count = 0;

	while ((share = pp_ledger_next(&trace_log->ledger, inode, share)))
		count += !share->freed || share->only_unmapped;
	return count;
}

static void report_fds(struct pp_seen_dmabuf *dmabuf, void *unused)
{
	struct pp_trace_record record = { .dmabuf_size = pp_known(dmabuf->size) };
	const struct pp_site *steps = dmabuf->last.history.steps;
	const struct pp_share *share = pp_ledger_get(&trace_log->ledger,
						     dmabuf->last.origin.ticket);
	struct pp_seen_dmabuf judged = *dmabuf;

	if (dmabuf->holders.fds && dmabuf->imported)
		judged.allocations = pp_max(judged.allocations,
					    count_live_shares(dmabuf->interval.start));
	if (pp_trace_judge_exit(&judged, &record.finding))
		return;
	record_allocation(&record, &dmabuf->last);
	if (share && !dmabuf->last.serial)
		record_share(&record, share);
	/* The place of the exit says nothing, so give the place where the fds came from. */
	record.stack = steps[PP_STEP_EXPORTED].stack ?: steps[PP_STEP_IMPORTED].stack;
	log_record(&record, "exit");
}

void leaks_report_fds(void)
{
	exports_survey(report_fds, NULL);
}

struct tally {
	uint8_t gpu;
	struct pp_shortage shortage;
	struct pp_seen_dmabuf largest;
};

static void add_held(struct pp_seen_dmabuf *dmabuf, void *data)
{
	struct tally *tally = data;

	if (dmabuf->last.gpu == tally->gpu && !dmabuf->last.imported &&
	    pp_trace_count_held(dmabuf, pp_ze_pools(NULL), &tally->shortage) &&
	    dmabuf->size > tally->largest.size)
		tally->largest = *dmabuf;
}

void leaks_out_of_vram(const struct pp_event *event)
{
	struct tally tally = { gpu_use(event->device), { .wanted = event->size } };
	struct pp_trace_record record = { .length = pp_known(event->size) };

	if (!tally.gpu)
		return;
	tally.shortage.capacity = trace_log->gpus[tally.gpu - 1].vram_size;
	tally.shortage.live = memory_live_vram(tally.gpu);
	exports_survey(add_held, &tally);
	if (pp_trace_judge_shortage(&tally.shortage, &record.finding))
		return;
	record_allocation(&record, &tally.largest.last);
	record.dmabuf_size = pp_known(tally.largest.size);
	if (failure.size != event->size || failure.pid != getpid())
		failure.doubt = 0;
	failure.size = event->size;
	failure.pid = getpid();
	log_doubt(&record, event->call, &failure.doubt);
}

void leaks_allocated(const struct pp_event *event)
{
	if (!failure.doubt || event->memory == PEERPROBE_MEMORY_HOST)
		return;
	if (event->size == failure.size && failure.pid == getpid())
		pp_trace_settle(trace_log, &failure.doubt, PP_SKIP);
	failure.doubt = 0;
}
