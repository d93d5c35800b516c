// SPDX-License-Identifier: MIT
/* Who may close a dma-buf's fds, and what it costs to keep hold of them. */
#include "base/wording.h"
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

/* Each live allocation and each registration may keep one fd. */
bool pp_trace_judge_exit(const struct pp_seen_dmabuf *dmabuf, struct pp_finding *finding)
{
	unsigned int needed = dmabuf->allocations + dmabuf->registrations;

	if (dmabuf->holders.fds < needed + (dmabuf->allocations ? PILE : 1))
		return true;
	return pp_found_fault(finding, PP_FD_LEAK, "%s of its dma-buf stayed open%s",
			      pp_counted(dmabuf->holders.fds, "fd", "fds").text,
			      dmabuf->allocations ? "" : " after the memory was freed");
}

/* Allocations that were never exported may still live in a pool. */
static bool may_be_pool(const struct pp_seen_dmabuf *dmabuf, struct pp_pools pools)
{
	uint64_t length = dmabuf->last.interval.length;

	return !(dmabuf->size & (dmabuf->size - 1)) && dmabuf->size & pools.sizes &&
	       length <= pools.largest_allocation && length < dmabuf->size &&
	       !dmabuf->last.physical;
}

bool pp_trace_count_held(const struct pp_seen_dmabuf *dmabuf, struct pp_pools pools,
			 struct pp_shortage *shortage)
{
	const struct pp_holders *holders = &dmabuf->holders;

	if (dmabuf->allocations || dmabuf->last.type != PEERPROBE_MEMORY_DEVICE ||
	    may_be_pool(dmabuf, pools) ||
	    !(dmabuf->registrations || holders->fds || holders->mappings || holders->imports))
		return false;
	shortage->held += dmabuf->size;
	shortage->registrations += dmabuf->registrations;
	shortage->holders.fds += holders->fds;
	shortage->holders.mappings += holders->mappings;
	shortage->holders.imports += holders->imports;
	return true;
}

/* The runtime and the kernel take some VRAM too, so a request near the capacity proves nothing. */
static bool would_have_fitted(const struct pp_shortage *shortage)
{
	uint64_t needed = shortage->live + shortage->wanted;

	return shortage->held >= shortage->wanted ||
	       (needed <= shortage->capacity / 8 * 7 &&
		needed + shortage->held > shortage->capacity / 8 * 7);
}

bool pp_trace_judge_shortage(const struct pp_shortage *shortage, struct pp_finding *finding)
{
	const struct {
		unsigned int count;
		const char *one, *many;
	} holders[] = {
		{ shortage->registrations, "registration", "registrations" },
		{ shortage->holders.mappings, "CPU mapping", "CPU mappings" },
		{ shortage->holders.imports, "IPC mapping", "IPC mappings" },
		{ shortage->holders.fds, "open fd", "open fds" },
	};

	if (!shortage->held || !would_have_fitted(shortage))
		return true;
	pp_found_fault(finding, PP_FREED_VRAM_HELD,
		       "an allocation of %s failed while %s of freed VRAM was still held",
		       pp_size_text(shortage->wanted).text, pp_size_text(shortage->held).text);
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		if (holders[i].count)
			pp_add_detail(finding, "it is held by %s",
				      pp_counted(holders[i].count, holders[i].one, holders[i].many)
					      .text);
	return false;
}
