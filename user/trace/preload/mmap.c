// SPDX-License-Identifier: MIT
/* Stand in for mmap(), to judge the CPU's mappings of exported memory. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/dmabuf.h"
#include "interpose.h"
#include "record.h"
#include "shares.h"

/* An allocator may map memory before we have started, when dlsym() could come back to it. */
static typeof(mmap) *next;

static void __attribute__((constructor)) find_next(void)
{
	next = dlsym(RTLD_NEXT, "mmap");
}

static void judge(const void *view, size_t length, int fd, off_t offset, const void *caller)
{
	struct pp_use use = { PP_USE_MAPPING, pp_dmabuf_inode(fd), offset, length,
			      getpid(),	      .thread = gettid() };
	struct pp_trace_record record;
	struct pp_site site;
	struct pp_aim aim;

	if (!use.inode || !pp_ledger_next(&trace_log->ledger, use.inode, NULL) ||
	    is_called_by_driver(caller))
		return;
	site = site_here("mmap");
	record = (struct pp_trace_record){ .stack = site.stack, .fd = pp_known(fd) };
	aim = shares_judge_use(&use, "mmap", &record);
	if (aim.hit || aim.meant)
		pp_trace_count(trace_log, PP_COUNT_MAPPINGS);
	if (!aim.hit || aim.meant)
		return;
	aim.hit->view = (uintptr_t)view;
	aim.hit->view_length = length;
	aim.hit->history.steps[PP_STEP_MAPPED] = site;
	shares_log_pass(&use, aim.hit, "mmap", &record);
}

INTERPOSED void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
	void *view = next ? next(address, length, protection, flags, fd, offset) :
			    (void *)syscall(SYS_mmap, address, length, protection, flags, fd,
					    offset);

	/* A mapping that fails may do so for its offset. */
	if (fd >= 0 && !(flags & MAP_ANONYMOUS) && trace_log && trace_log->ledger.hand &&
	    !inside_tracer && (view != MAP_FAILED || errno == EINVAL))
		UNNOTICED(judge(view, length, fd, offset, CALLER));
	return view;
}

INTERPOSED typeof(mmap64) mmap64 __attribute__((alias("mmap")));
