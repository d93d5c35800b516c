// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "base/dmabuf.h"
#include "handle.h"
#include "tiles.h"

#define MAX_DRIVERS 8
#define MAX_REFERENCES 65536

/* With @handles NULL it only counts. */
static bool get_handles(ze_context_handle_t context, const void *base, uint32_t *count,
			ze_ipc_mem_handle_t *handles)
{
	ze_result_t (*get)(void *context, const void *base, uint32_t *count,
			   ze_ipc_mem_handle_t *handles) = NULL;
	ze_driver_handle_t drivers[MAX_DRIVERS];
	int driver_count = pp_ze_init(drivers, MAX_DRIVERS);

	for (int i = 0; i < driver_count && !get; i++)
		pp_ze_try(zeDriverGetExtensionFunctionAddress, drivers[i], "zexMemGetIpcHandles",
			  (void **)&get);
	return get && !pp_ze_watched("zexMemGetIpcHandles",
				     get(pp_ze_native_context(context), base, count, handles));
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
		int fd = pp_ze_handle_fd(handles[i].data);
		uint64_t inode = pp_dmabuf_inode(fd);

		/* Each query took a reference. Put until the fd closes, as the last one does. */
		for (int puts = 0; inode && pp_dmabuf_inode(fd) == inode && puts < MAX_REFERENCES;
		     puts++)
			if (pp_ze_put_handle(context, handles[i].data))
				break;
	}
	free(handles);
}
