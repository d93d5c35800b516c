// SPDX-License-Identifier: MIT
/* IPC handles, from the process that makes one to the process that uses it. */
#include "judge.h"

bool pp_trace_judge_handle(const struct pp_share *share, uint64_t offset,
			   struct pp_finding *finding)
{
	if (!share->inside || offset == share->start.value + share->inside)
		return true;
	return pp_trace_note(finding, "the pointer is %#" PRIx64 " bytes into its allocation, %s",
			     share->inside,
			     "but the handle opens at the start; the receiver must add that");
}

static struct pp_share *find_in(struct pp_trace_ledger *ledger, uint64_t inode, int pid, int fd,
				uint64_t offset)
{
	struct pp_share *share = NULL, *found = NULL;

	while ((share = pp_ledger_next(ledger, inode, share)))
		if (share->by_handle && share->pid == pid && share->handle_fd == fd &&
		    (!share->start.known || share->is_mapping ||
		     pp_within(offset, share->start.value, share->length)) &&
		    (!found || share->exported > found->exported))
			found = share;
	return found;
}

struct pp_share *pp_trace_find_handle(struct pp_trace_ledger *ledger, int pid, int fd,
				      uint64_t offset, uint64_t opened)
{
	struct pp_share *found = opened ? find_in(ledger, opened, pid, fd, offset) : NULL;

	return found && !found->freed ? found : find_in(ledger, 0, pid, fd, offset);
}

bool pp_trace_judge_open(const struct pp_share *meant, uint64_t opened, struct pp_finding *finding)
{
	if (meant->freed && !meant->only_unmapped) {
		pp_found_fault(finding, PP_STALE_HANDLE,
			       "the handle was opened after its exporter had freed the memory");
		if (opened != meant->inode)
			pp_add_detail(finding,
				      opened ? "it opened another buffer" : "the open failed");
		finding->remedy = "keep the memory until the receiver has closed the handle";
		return false;
	}
	if (!opened || opened == meant->inode)
		return true;
	pp_found_fault(finding, PP_STALE_HANDLE,
		       "the handle opened another buffer than the one it was made for");
	pp_add_detail(finding,
		      "the exporter's fd %d has changed, or the runtime has cached an older one",
		      meant->handle_fd);
	finding->remedy =
		"carry the fd yourself by SCM_RIGHTS, and put the handle only after the open";
	return false;
}

/* A mapping of a pool may serve for each allocation that comes to lie there. */
bool pp_trace_has_ended(const struct pp_aim *aim, uint64_t since)
{
	if (!aim->freed || aim->freed->freed < since)
		return false;
	return !aim->hit ||
	       (aim->hit->ticket.serial > since && aim->hit->object_id != aim->freed->object_id);
}

bool pp_trace_judge_ipc_use(const struct pp_aim *aim, uint64_t opened, struct pp_finding *finding)
{
	if (!pp_trace_has_ended(aim, opened))
		return true;
	return pp_found_fault(finding, PP_IPC_USE_AFTER_FREE,
			      "the IPC mapping is used after pid %d has freed the memory behind it",
			      aim->freed->pid);
}

/* libfabric, for one, sends only the fd and makes a new handle around it. */
bool pp_trace_judge_bare_handle(const struct pp_allocation *opened, struct pp_pools pools,
				struct pp_finding *finding)
{
	uint64_t size = opened->interval.length;

	if (size & (size - 1) || !(size & pools.sizes))
		return true;
	return pp_trace_note(finding, "%s, so any pool offset is lost; %s",
			     "the handle holds only an fd, and its dma-buf has a pool's size",
			     "pass on all 64 bytes of the handle");
}
