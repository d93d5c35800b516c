// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since causes come in whole sentences. */
/* Why a NIC refuses memory. */
#include <string.h>

#include "judge.h"

static const struct cause {
	int error;
	const char *cause;
	const char *remedy; /* NULL for the kind's own */
} causes[] = {
	{ EOPNOTSUPP,
	  "the GPU's driver would not attach the NIC, which may have no route to VRAM" },
	{ EPROTONOSUPPORT, "the kernel or the NIC's driver is too old to register dma-bufs",
	  "use Linux 5.12 or later, and a NIC whose driver takes dma-bufs" },
	{ EINVAL, "the NIC does not allow this length or these access flags, or could not pin it",
	  "compare the length with max_mr_size in 'ibv_devinfo -v', and see the kernel log" },
	{ ENOMEM, "the NIC's tables are full, or there is no room or right to pin the buffer",
	  "deregister what is no longer in use, register less at a time, or raise 'ulimit -l'" },
	{ ENOSPC, "the NIC's tables, or the VRAM that the BAR shows, are full",
	  "deregister what is no longer in use, and see that Resizable BAR is on" },
	{ EPERM, "a security policy, or a limit on locked memory, forbids it",
	  "raise 'ulimit -l', and see the kernel log" },
	{ EACCES, "a security policy, or a limit on locked memory, forbids it",
	  "raise 'ulimit -l', and see the kernel log" },
	{ EAGAIN, "the limit of the RDMA cgroup has been reached", "raise rdma.max of the cgroup" },
	{ 0, "the NIC's driver or the GPU's failed while mapping the buffer" },
};

static const struct cause no_support = {
	.cause = "the NIC's driver has no dma-buf support",
	.remedy = "use a NIC whose driver takes dma-bufs, or copy through host memory",
};

bool pp_trace_judge_plain_registration(const struct pp_allocation *allocation,
				       struct pp_finding *finding)
{
	return allocation->type != PEERPROBE_MEMORY_DEVICE ||
	       pp_trace_note(finding, "device memory is registered without its dma-buf, %s",
			     "which needs a peer-memory driver; use ibv_reg_dmabuf_mr()");
}

void pp_trace_explain_refusal(int error, bool lacks_dmabufs, struct pp_finding *finding)
{
	const struct cause *found = causes;

	while (found->error && found->error != error)
		found++;
	if (lacks_dmabufs)
		found = &no_support;
	pp_found_fault(finding, PP_REGISTRATION_REFUSED,
		       "the NIC refused it (%s), probably because %s", strerror(error),
		       found->cause);
	finding->remedy = found->remedy;
}

void pp_trace_explain_plain_refusal(int error, enum peerprobe_memory memory,
				    struct pp_finding *finding)
{
	static const char *const names[] = {
		[PEERPROBE_MEMORY_UNKNOWN] = "a CPU mapping of the dma-buf",
		[PEERPROBE_MEMORY_HOST] = "the GPU driver's host memory",
		[PEERPROBE_MEMORY_DEVICE] = "device memory",
		[PEERPROBE_MEMORY_SHARED] = "shared memory",
	};

	/* Host pages may be there, and then the cause is an ordinary one. */
	if (error != EFAULT &&
	    (memory == PEERPROBE_MEMORY_HOST || memory == PEERPROBE_MEMORY_SHARED)) {
		pp_trace_explain_refusal(error, false, finding);
		return;
	}
	pp_found_fault(finding, PP_DMABUF_NOT_USED,
		       "the NIC refused the address of %s (%s), since it has no pages to pin",
		       names[memory], strerror(error));
	pp_add_detail(finding, "the memory was not registered in another way afterwards");
	if (memory == PEERPROBE_MEMORY_SHARED)
		finding->remedy =
			"shared memory has no dma-buf; use device or host memory, and export that";
}
