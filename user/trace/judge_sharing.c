// SPDX-License-Identifier: MIT
/* How the program treats the fds, handles and memory that it shares with others. */
#include "judge.h"

/* While the memory is still in use, fewer spare fds than this are untidy but no leak. */
#define PILE 8

static bool found_wrong_close(int fd, struct pp_finding *finding)
{
	return pp_found_fault(
		finding, PP_FD_WRONG_CLOSE,
		"fd %d was closed, but the driver owns it and will use that number again", fd);
}

/*
 * The driver hands out the same number at every export. If that is no longer the allocation's
 * dma-buf, the program closed it unseen: by dup2(), close_range() or a raw system call.
 */
bool pp_trace_judge_export(const struct pp_allocation *allocation, int fd, uint64_t inode,
			   struct pp_finding *finding)
{
	return (inode && (!allocation->inode || allocation->inode == inode)) ||
	       found_wrong_close(fd, finding);
}

/* If the number has become something else, that is the program's own to close. */
bool pp_trace_judge_close(uint64_t exported_inode, int fd, uint64_t inode,
			  struct pp_finding *finding)
{
	return inode != exported_inode || found_wrong_close(fd, finding);
}

bool pp_trace_judge_free(const struct pp_allocation *allocation, struct pp_finding *finding)
{
	return !allocation->registrations ||
	       pp_trace_note(finding, "a registration outlives this memory, %s",
			     "so the NIC can still reach it when it is reused");
}

/* Each live allocation and each registration may keep one fd. */
bool pp_trace_judge_exit(const struct pp_seen_dmabuf *dmabuf, struct pp_finding *finding)
{
	unsigned int needed = dmabuf->allocations + dmabuf->registrations;

	if (dmabuf->open_fds < needed + (dmabuf->allocations ? PILE : 1))
		return true;
	if (dmabuf->imported)
		return pp_trace_note(finding, "fds of an imported dma-buf stayed open; %s",
				     "either the program or the driver leaked them");
	return pp_found_fault(finding, PP_FD_LEAK, "%u fd%s of its dma-buf stayed open%s",
			      dmabuf->open_fds, dmabuf->open_fds == 1 ? "" : "s",
			      dmabuf->allocations ? "" : " after the memory was freed");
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
