// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pointer.h"
#include "process.h"
#include "trace/judge.h"
#include "trace/reach.h"

static FILE *open_in_proc(int pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

static int find_log(int pid, uint64_t *address)
{
	FILE *maps = open_in_proc(pid, "maps");
	char *line = NULL, *end;
	bool found = false;
	size_t size;

	if (!maps)
		return pp_process_explain(pid, errno);
	while (!found && getline(&line, &size, maps) > 0) {
		*address = strtoull(line, &end, 16);
		found = strstr(line, "/memfd:" PP_TRACE_LOG_NAME) &&
			strtoull(end + 1, NULL, 16) - *address ==
				pp_round_up(sizeof(struct pp_trace_log), PP_PAGE);
	}
	free(line);
	fclose(maps);
	if (!found)
		return pp_fail(-ENOENT, "process %d does not run under this 'peerprobe trace', %s",
			       pid, "which alone knows its pointers; run it so, or use --fd");
	return 0;
}

static int read_ledger(int pid, struct pp_trace_ledger *ledger)
{
	uint64_t log = 0;
	int err = find_log(pid, &log);
	FILE *memory = err ? NULL : open_in_proc(pid, "mem");
	off_t at = (off_t)(log + offsetof(struct pp_trace_log, ledger));
	size_t size = offsetof(struct pp_trace_ledger, shares);

	if (!memory)
		return err ?: pp_process_explain(pid, errno);
	/* To read the unused places would make the kernel allocate them. */
	if (pread(fileno(memory), ledger, size, at) == (ssize_t)size)
		size += pp_min(ledger->hand, PP_TRACE_SHARES) * sizeof(*ledger->shares);
	if (pread(fileno(memory), ledger, size, at) != (ssize_t)size)
		err = pp_process_explain(pid, ESRCH);
	fclose(memory);
	return err;
}

/* The ledger has the pid by which a process knows itself, which differs in a container. */
static int own_pid(int pid)
{
	FILE *status = open_in_proc(pid, "status");
	char line[256];

	while (status && fgets(line, sizeof(line), status))
		if (!strncmp(line, "NSpid:\t", strlen("NSpid:\t")))
			pid = (int)strtol(strrchr(line, '\t'), NULL, 10);
	if (status)
		fclose(status);
	return pid;
}

static int fd_of(const struct pp_held_dmabuf *held, int count, uint64_t inode)
{
	for (int i = 0; i < count; i++)
		if (held[i].inode == inode)
			return held[i].fd;
	return -1;
}

/* A finding about an import gives the exporter's pointer, so another process's may be meant. */
static int search(struct pp_trace_ledger *ledger, int pid, uint64_t pointer, uint64_t *offset)
{
	struct pp_share *share = NULL, *found = NULL;
	int self = own_pid(pid), count, fd = -1;
	struct pp_held_dmabuf *held;
	bool was_freed = false;

	count = pp_process_dmabufs(pid, &held);
	if (count < 0)
		return count;
	while ((share = pp_ledger_next(ledger, 0, share))) {
		if (!share->start.known || !pp_within(pointer, share->pointer, share->length))
			continue;
		was_freed |= share->freed && share->pid == self;
		if (!share->freed && (!found || share->pid == self) &&
		    fd_of(held, count, share->inode) >= 0)
			found = share;
	}
	if (found) {
		fd = fd_of(held, count, found->inode);
		*offset = found->start.value + (pointer - found->pointer);
	}
	free(held);
	if (fd >= 0)
		return fd;
	return pp_fail(-ENOENT,
		       "%#" PRIx64 " is %s; leave out --pointer to list the dma-bufs of process %d",
		       pointer,
		       was_freed ? "in memory that has been freed" :
				   "in no exported memory of which the process has an fd",
		       pid);
}

int pp_process_locate(int pid, uint64_t pointer, uint64_t *offset)
{
	struct pp_trace_ledger *ledger = calloc(1, sizeof(*ledger));
	int result = ledger ? read_ledger(pid, ledger) : pp_no_memory();

	result = result ?: search(ledger, pid, pointer, offset);
	free(ledger);
	return result;
}
