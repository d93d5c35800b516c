// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "base/dmabuf.h"
#include "exports.h"
#include "fds.h"
#include "imports.h"
#include "level_zero/handle.h"
#include "loans.h"
#include "record.h"
#include "shares.h"

/* Their doubts last to the end, and must leave room for others. */
#define MAX_FORERUNNERS (PP_TRACE_DOUBTS / 4)

/*
 * The import that this thread is in. The fd that the program passes may not tell the dma-buf: an
 * opaque handle has the exporter's number for it, and the driver may have closed it by the end.
 */
static __thread struct {
	bool active;
	int fd; /* the program's, or -1 */
	int exporter; /* that an opaque handle names, or 0 */
	uint64_t inode;
	uint64_t size;
	struct pp_site site;
} import;

void imports_begin(const struct pp_event *event)
{
	import.active = true;
	import.site = site_here(event->call);
	import.exporter = event->handle ? pp_ze_handle_exporter(event->handle) : 0;
	import.fd = import.exporter && import.exporter != import.site.pid ? -1 : event->fd;
	import.size = 0;
	import.inode = pp_dmabuf_identify(import.fd, &import.size);
	if (import.inode && fds_held(import.fd) != import.inode)
		loans_start(import.fd, import.site);
}

void imports_note_fd(int fd)
{
	if (!import.active)
		return;
	import.inode = pp_dmabuf_identify(fd, &import.size);
	if (fd != import.fd)
		fds_exempt(fd, import.inode);
}

void imports_note_duplicate(int fd)
{
	if (import.active)
		fds_exempt(fd, pp_dmabuf_inode(fd));
}

static struct pp_trace_record start_record(const struct pp_event *event)
{
	return (struct pp_trace_record){
		.stack = import.site.stack,
		.fd = pp_known(event->handle ? pp_ze_handle_fd(event->handle) : import.fd),
	};
}

/* The memory that the handle was made for, if that is known apart from what it opened. */
static struct pp_share *find_meant(const struct pp_event *event, uint64_t opened)
{
	if (!import.exporter)
		return NULL;
	return pp_trace_find_handle(&trace_log->ledger, import.exporter,
				    pp_ze_handle_fd(event->handle),
				    pp_ze_handle_offset(event->handle), opened);
}

static bool judge_open(const struct pp_event *event, struct pp_share *meant, uint64_t opened)
{
	struct pp_trace_record record = start_record(event);

	if (!meant || pp_trace_judge_open(meant, opened, &record.finding))
		return true;
	/* Its handle was not left unopened, then. */
	shares_reach(meant, PP_USE_IMPORT);
	if (__atomic_exchange_n(&meant->unopened, false, __ATOMIC_RELAXED))
		__atomic_fetch_sub(&trace_log->unopened_handles, 1, __ATOMIC_RELAXED);
	pp_trace_count(trace_log, PP_COUNT_OPENS);
	record_share(&record, meant);
	log_record(&record, event->call);
	return false;
}

void imports_failed(const struct pp_event *event)
{
	if (import.active && event->handle)
		judge_open(event, find_meant(event, 0), 0);
	import.active = false;
}

/* The two handles are the same in every byte, so the program's habits must decide. */
static void doubt_forerunner(const struct pp_event *event, struct pp_share *share)
{
	const struct pp_share *forerunner = shares_get(share->forerunner);
	struct pp_trace_record record = start_record(event);
	uint32_t doubt = 0;

	share->forerunner = (struct pp_ticket){};
	if (!forerunner || forerunner == share || pp_share_was_reached(forerunner))
		return;
	pp_found_fault(&record.finding, PP_STALE_HANDLE,
		       forerunner->freed ?
			       "this memory was freed before anyone had opened its handle" :
			       "this memory's handle was put before anyone had opened it");
	pp_add_detail(&record.finding,
		      "other memory then got the same handle, and is what this opened");
	pp_add_detail(&record.finding, "that is no mistake if the first handle was never sent");
	record.finding.remedy = "keep the memory and its handle until the receiver has closed that";
	record_share(&record, forerunner);
	/* A handle is also taken and put just to read its offset. */
	if (!forerunner->unopened ||
	    __atomic_fetch_add(&trace_log->forerunners, 1, __ATOMIC_RELAXED) >= MAX_FORERUNNERS) {
		record.finding.verdict = PP_SKIP;
		log_record(&record, event->call);
		return;
	}
	log_doubt(&record, event->call, &doubt);
	if (doubt)
		trace_log->doubts[doubt - 1].of_forerunner = true;
}

static void note_untraced(const struct pp_event *event, const struct pp_allocation *allocation)
{
	struct pp_finding note;

	if (pp_ze_handle_is_bare(event->handle) &&
	    !pp_trace_judge_bare_handle(allocation, pp_ze_pools(NULL), &note))
		log_finding(&note, event->call, allocation);
}

/* Returns the share that the import stands for, or NULL. */
static struct pp_share *judge(const struct pp_event *event, const struct pp_use *use,
			      const struct pp_allocation *allocation)
{
	struct pp_trace_record record = start_record(event);
	struct pp_aim aim = shares_judge_use(use, event->call, &record);
	struct pp_share *share = aim.meant ?: aim.hit;

	if (share)
		pp_trace_count(trace_log, PP_COUNT_OPENS);
	if (aim.hit && !aim.meant)
		shares_log_pass(use, aim.hit, event->call, &record);
	if (!use->by_handle)
		return share;

	if (aim.hit)
		aim.hit->holder = use->pid;
	if (aim.hit && !aim.meant)
		doubt_forerunner(event, aim.hit);
	/* A bare handle opens a pool at its start, which says nothing of what lay there. */
	if (!share && aim.freed &&
	    (!use->handle_is_bare || aim.freed->length > aim.freed->dmabuf_size / 2))
		judge_open(event, aim.freed, use->inode);
	else if (!share && !pp_ledger_next(&trace_log->ledger, use->inode, NULL))
		note_untraced(event, allocation);
	return share;
}

void imports_end(const struct pp_event *event, struct pp_allocation *allocation)
{
	struct pp_use use = { PP_USE_IMPORT,
			      import.inode,
			      event->handle ? pp_ze_handle_offset(event->handle) : 0,
			      pp_max(event->size, 1),
			      import.site.pid,
			      event->handle,
			      event->handle && pp_ze_handle_is_bare(event->handle) };
	struct pp_share *share;

	if (!import.active)
		return;
	import.active = false;
	share = find_meant(event, use.inode);
	/* The driver asks the kernel nothing about a handle that it has open already. */
	if (share && !use.inode)
		use.inode = share->inode;
	allocation->origin = (struct pp_origin){ use.inode, (uintptr_t)event->pointer - use.offset,
						 .opens = use.by_handle };
	if (!event->context && import.size)
		allocation->interval = (struct pp_interval){ allocation->origin.base, import.size };
	loans_describe(import.fd, allocation);
	share = use.inode && judge_open(event, share, use.inode) ? judge(event, &use, allocation) :
								   NULL;
	exports_mark_imported(use.inode);
	if (share)
		allocation->origin.ticket = share->ticket;
	if (share && !event->context)
		allocation->type = share->type;
}

void imports_count_holder(const struct pp_allocation *allocation, int change)
{
	struct pp_share *share = shares_get(allocation->origin.ticket);

	if (!share || !allocation->origin.opens)
		return;
	share->holder = share->holder ?: getpid();
	__atomic_fetch_add(&share->holders, change, __ATOMIC_RELAXED);
}

static struct pp_interval addresses_of(const struct pp_share *share, const struct pp_origin *origin)
{
	return (struct pp_interval){ origin->base + share->start.value, share->length };
}

struct pp_interval imports_judge_use(const struct pp_allocation *allocation, uint64_t address,
				     const char *call)
{
	const struct pp_origin *origin = &allocation->origin;
	struct pp_use use = { PP_USE_IMPORT, origin->inode, address - origin->base, 1 };
	const struct pp_share *share = shares_get(origin->ticket);
	struct pp_trace_record record;
	struct pp_aim aim;

	if (!origin->inode)
		return allocation->interval;
	if (share && !share->freed && !share->doubts[PP_USE_IMPORT] &&
	    pp_within(use.offset, share->start.value, share->length))
		return addresses_of(share, origin);

	aim = pp_trace_aim(&trace_log->ledger, &use);
	if (aim.hit)
		shares_reach(aim.hit, PP_USE_IMPORT);
	record = (struct pp_trace_record){ .claimed_offset = pp_known(use.offset) };
	/* The import of an fd holds the memory in its own right. */
	if (!origin->opens || pp_trace_judge_ipc_use(&aim, allocation->serial, &record.finding)) {
		if (aim.hit)
			return addresses_of(aim.hit, origin);
		return pp_ledger_next(&trace_log->ledger, origin->inode, NULL) && origin->opens ?
			       (struct pp_interval){} :
			       allocation->interval;
	}
	record.history.steps[PP_STEP_IMPORTED] = allocation->history.steps[PP_STEP_IMPORTED];
	record_share(&record, aim.freed);
	pp_add_detail(&record.finding, "this process has it mapped at %#" PRIx64,
		      addresses_of(aim.freed, origin).start);
	log_record(&record, call);
	return (struct pp_interval){};
}
