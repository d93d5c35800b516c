// SPDX-License-Identifier: MIT
#include <string.h>
#include <unistd.h>

#include "handle.h"
#include "quirks.h"

static int32_t get(const char *handle, enum pp_handle_field field)
{
	int32_t value;

	memcpy(&value, handle + field, sizeof(value));
	return value;
}

static void set(char *handle, enum pp_handle_field field, int32_t value)
{
	memcpy(handle + field, &value, sizeof(value));
}

int pp_ze_handle_fd(const char *handle)
{
	return get(handle, PP_HANDLE_FD);
}

uint64_t pp_ze_handle_offset(const char *handle)
{
	uint64_t offset;

	memcpy(&offset, handle + PP_HANDLE_OFFSET, sizeof(offset));
	/* A smaller value is the memory type of a release that had no pools. */
	return offset < PP_POOL_ALIGNMENT ? 0 : offset;
}

bool pp_ze_handle_is_bare(const char *handle)
{
	static const char zeros[PP_HANDLE_SIZE - PP_HANDLE_OFFSET];

	return !memcmp(handle + PP_HANDLE_OFFSET, zeros, sizeof(zeros));
}

/* In a container the pid may be as small as a memory type, and then the fd's copy decides. */
bool pp_ze_handle_is_opaque(const char *handle, int exporter_pid)
{
	return get(handle, PP_HANDLE_PID) == exporter_pid &&
	       (exporter_pid > PP_HANDLE_LAST_MEMORY_TYPE ||
		get(handle, PP_HANDLE_FD_COPY) == pp_ze_handle_fd(handle));
}

/* Releases before 26.18 keep no copy of the fd, so their handles count as local. */
int pp_ze_handle_exporter(const char *handle)
{
	return get(handle, PP_HANDLE_FD_COPY) == pp_ze_handle_fd(handle) ?
		       get(handle, PP_HANDLE_PID) :
		       0;
}

/*
 * From 26.18 the driver takes an fd that differs from its copy to be local. Earlier releases do
 * so if the handle names no process. Given even our own pid, 26.09 and 26.14 look the fd's number
 * up in a cache that they never clear, and open whatever had that number first.
 */
void pp_ze_handle_localise(char *handle, int exporter_pid, int fd)
{
	if (pp_ze_handle_is_opaque(handle, exporter_pid)) {
		set(handle, PP_HANDLE_PID, 0);
		if (get(handle, PP_HANDLE_FD_COPY) == fd)
			set(handle, PP_HANDLE_FD_COPY, ~fd);
	}
	set(handle, PP_HANDLE_FD, fd);
}
