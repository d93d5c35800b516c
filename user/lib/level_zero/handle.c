// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fds.h"
#include "handle.h"

/* Byte offsets. The last two are the opaque layout's. */
#define FIELD_FD 0
#define FIELD_OFFSET 8
#define FIELD_PID 16
#define FIELD_FD_COPY 22

/* Before 24.22, which had no pools, the offset's field was the memory type. */
#define POOL_ALIGNMENT 512
/* The legacy layout has the memory type where the opaque one has the pid. */
#define LAST_MEMORY_TYPE 4

#define MAX_DRIVERS 8
#define MAX_REFERENCES 65536

static int32_t field(const ze_ipc_mem_handle_t *handle, size_t at)
{
	int32_t value;

	memcpy(&value, handle->data + at, sizeof(value));
	return value;
}

int pp_ze_handle_fd(const ze_ipc_mem_handle_t *handle)
{
	return field(handle, FIELD_FD);
}

uint64_t pp_ze_handle_offset(const ze_ipc_mem_handle_t *handle)
{
	uint64_t offset;

	memcpy(&offset, handle->data + FIELD_OFFSET, sizeof(offset));
	return offset < POOL_ALIGNMENT ? 0 : offset;
}

bool pp_ze_handle_is_opaque(const ze_ipc_mem_handle_t *handle, int exporter_pid)
{
	return field(handle, FIELD_PID) == exporter_pid &&
	       (exporter_pid > LAST_MEMORY_TYPE ||
		field(handle, FIELD_FD_COPY) == pp_ze_handle_fd(handle));
}

void pp_ze_handle_localise(ze_ipc_mem_handle_t *handle, int exporter_pid, int fd)
{
	int32_t self = getpid(), other_fd = ~fd;

	/* From 26.18 an fd that differs from its copy is local. Before, it is fetched by pid. */
	if (pp_ze_handle_is_opaque(handle, exporter_pid)) {
		memcpy(handle->data + FIELD_PID, &self, sizeof(self));
		if (field(handle, FIELD_FD_COPY) == fd)
			memcpy(handle->data + FIELD_FD_COPY, &other_fd, sizeof(other_fd));
	}
	memcpy(handle->data + FIELD_FD, &fd, sizeof(fd));
}

/* With @handles NULL it only counts. */
static bool get_handles(ze_context_handle_t context, const void *base, uint32_t *count,
			ze_ipc_mem_handle_t *handles)
{
	ze_result_t (*get)(void *context, const void *base, uint32_t *count,
			   ze_ipc_mem_handle_t *handles) = NULL;
	ze_driver_handle_t drivers[MAX_DRIVERS];
	int driver_count = pp_ze_init(drivers, MAX_DRIVERS);

	for (int i = 0; i < driver_count && !get; i++)
		pp_ze.zeDriverGetExtensionFunctionAddress(drivers[i], "zexMemGetIpcHandles",
							  (void **)&get);
	return get && !get(pp_ze_native_context(context), base, count, handles);
}

uint32_t pp_ze_part_handles(ze_context_handle_t context, const void *base,
			    ze_ipc_mem_handle_t **handles)
{
	uint32_t count = 0;

	*handles = NULL;
	if (!get_handles(context, base, &count, NULL) || !count)
		return 0;
	*handles = calloc(count, sizeof(**handles));
	return *handles && get_handles(context, base, &count, *handles) ? count : 0;
}

bool pp_ze_spans_tiles(ze_context_handle_t context, const void *base)
{
	uint32_t count = 0;

	return get_handles(context, base, &count, NULL) && count > 1;
}

void pp_ze_drop_handles(ze_context_handle_t context, const void *base)
{
	ze_ipc_mem_handle_t *handles;
	uint32_t count = pp_ze_part_handles(context, base, &handles);

	for (uint32_t i = 0; i < count; i++) {
		int fd = pp_ze_handle_fd(&handles[i]);
		uint64_t inode = pp_dmabuf_inode(fd);

		/* Every query took references, and only the fd shows when the last has gone. */
		for (int puts = 0; inode && pp_dmabuf_inode(fd) == inode && puts < MAX_REFERENCES;
		     puts++)
			if (pp_ze_put_handle(context, &handles[i]))
				break;
	}
	free(handles);
}
