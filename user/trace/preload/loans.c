// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <unistd.h>

#include "interpose.h"
#include "loans.h"
#include "record.h"

#define MAX_FDS 65536

enum state {
	NONE,
	LENT, /* and still open */
	RETURNED, /* the program closed it first, as older runtimes need */
	TAKEN, /* the driver has closed it */
	CLOSED_AGAIN, /* and then the program closed that number, which may have been reused */
};

/* Pages that are never touched cost no memory. */
static struct loan {
	enum state state;
	int pid; /* a child of fork() or vfork() is not to blame */
	uint32_t imported, closed; /* stacks */
	uint64_t pointer, size;
	enum peerprobe_memory type;
	uint8_t gpu;
} loans[MAX_FDS];

/* A loop over all numbers gets EBADF too. That shows when it goes on to a number not lent. */
static __thread struct {
	uint32_t doubt;
	int fd;
} latest;

void loans_start(int fd, struct pp_site site)
{
	pp_trace_settle(trace_log, &latest.doubt, PP_FAIL);
	if (fd >= 0 && fd < MAX_FDS)
		loans[fd] = (struct loan){ LENT, site.pid, site.stack };
}

void loans_describe(int fd, const struct pp_allocation *allocation)
{
	if (fd < 0 || fd >= MAX_FDS)
		return;
	loans[fd].pointer = allocation->interval.start;
	loans[fd].size = allocation->interval.length;
	loans[fd].type = allocation->type;
	loans[fd].gpu = allocation->gpu;
}

static enum state state_of(int fd)
{
	return fd >= 0 && fd < MAX_FDS && loans[fd].state && loans[fd].pid == getpid() ?
		       loans[fd].state :
		       NONE;
}

bool loans_concern(int fd)
{
	return latest.doubt || state_of(fd);
}

static void follow_loop(int fd, bool is_open)
{
	if (!latest.doubt)
		return;
	if (abs(fd - latest.fd) > 1)
		pp_trace_settle(trace_log, &latest.doubt, PP_FAIL);
	else if (!is_open && fd != latest.fd && !state_of(fd))
		pp_trace_settle(trace_log, &latest.doubt, PP_PASS);
	latest.fd = fd;
}

static void report(int fd, const char *failed_call)
{
	struct loan *loan = &loans[fd];
	struct pp_trace_record record = { .stack = loan->closed,
					  .fd = pp_known(fd),
					  .pointer = loan->pointer,
					  .size = loan->size,
					  .memory = loan->type,
					  .gpu = loan->gpu };

	pp_found_fault(&record.finding, PP_FD_DOUBLE_CLOSE,
		       "fd %d was closed, although an import had taken it over", fd);
	if (loan->state == CLOSED_AGAIN)
		pp_add_detail(&record.finding,
			      "the number was another file's by then, whose %s() failed with EBADF",
			      failed_call);
	record.history.steps[PP_STEP_IMPORTED] = (struct pp_site){ loan->pid, loan->imported };
	loan->state = NONE;
	latest.fd = fd;
	log_doubt(&record, "close", &latest.doubt);
}

static void note_programs_close(struct loan *loan, enum state state)
{
	loan->closed = site_of_finding("close").stack;
	loan->state = state;
}

void loans_note_close(int fd, bool was_open, const void *caller)
{
	enum state state = state_of(fd);
	bool by_driver = state && is_called_by_driver(caller);

	follow_loop(fd, was_open);
	if (!state)
		return;
	if (!was_open && (state == CLOSED_AGAIN || state == (by_driver ? RETURNED : TAKEN)))
		report(fd, "close");
	else if (state == LENT && by_driver)
		loans[fd].state = TAKEN;
	else if (state == LENT)
		note_programs_close(&loans[fd], RETURNED);
	else if (state == TAKEN && !by_driver)
		note_programs_close(&loans[fd], CLOSED_AGAIN);
	else if (state != TAKEN)
		loans[fd].state = NONE;
}

void loans_note_use(int fd, bool is_open, const char *call)
{
	follow_loop(fd, is_open);
	if (!is_open && state_of(fd) == CLOSED_AGAIN)
		report(fd, call);
}

void loans_forget_all(void)
{
	latest.doubt = 0;
}
