// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "log.h"

static struct pp_trace_log *map(int fd)
{
	void *log = mmap(NULL, sizeof(struct pp_trace_log), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			 0);

	return log == MAP_FAILED ? NULL : log;
}

int pp_trace_log_create(struct pp_trace_log **log, char *path, size_t size)
{
	int fd = memfd_create("peerprobe-trace", MFD_CLOEXEC);

	*log = fd >= 0 && !ftruncate(fd, sizeof(**log)) ? map(fd) : NULL;
	if (!*log)
		return pp_fail(-errno, "cannot make the trace's log: %s", strerror(errno));
	snprintf(path, size, "/proc/%d/fd/%d", getpid(), fd);
	return 0;
}

struct pp_trace_log *pp_trace_log_open(const char *path)
{
	struct pp_trace_log *log = NULL;
	char target[64] = "";
	int fd;

	/* If we have outlived 'peerprobe trace', the pid in @path may be another process's. */
	if (readlink(path, target, sizeof(target) - 1) < 0 || !strstr(target, "peerprobe-trace"))
		return NULL;
	fd = open(path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	if (lseek(fd, 0, SEEK_END) == sizeof(*log))
		log = map(fd);
	close(fd);
	return log;
}

uint64_t pp_trace_count(struct pp_trace_log *log, enum pp_trace_counter counter)
{
	return __atomic_fetch_add(&log->counters[counter], 1, __ATOMIC_RELAXED);
}

struct pp_optional pp_trace_rank(void)
{
	static const char *const variables[] = {
		"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID",
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *rank = getenv(variables[i]);

		if (rank)
			return pp_known(strtol(rank, NULL, 10));
	}
	return (struct pp_optional){};
}

void pp_trace_log_add(struct pp_trace_log *log, const struct pp_trace_record *record)
{
	bool is_finding = record->finding.verdict == PP_FAIL;
	uint64_t index = pp_trace_count(log, is_finding ? PP_COUNT_FINDINGS : PP_COUNT_NOTES);
	struct pp_trace_record *slot;

	if (index >= PP_TRACE_RECORDS)
		return;
	slot = (is_finding ? log->findings : log->notes) + index;
	*slot = *record;
	snprintf(slot->remedy, sizeof(slot->remedy), "%s", record->finding.remedy ?: "");
	slot->finding.remedy = NULL;
	slot->pid = getpid();
	slot->rank = pp_trace_rank();
	__atomic_store_n(&slot->whole, true, __ATOMIC_RELEASE);
}
