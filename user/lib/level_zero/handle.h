/* SPDX-License-Identifier: MIT */
/* What Intel's IPC handles hold. Their layout is private, and no API returns these values. */
#ifndef PP_LEVEL_ZERO_HANDLE_H
#define PP_LEVEL_ZERO_HANDLE_H

#include "loader.h"

int pp_ze_handle_fd(const ze_ipc_mem_handle_t *handle);

/* What the driver adds when it opens the handle. */
uint64_t pp_ze_handle_offset(const ze_ipc_mem_handle_t *handle);

/* An opaque handle names its process, from which the driver can fetch the fd itself. */
bool pp_ze_handle_is_opaque(const ze_ipc_mem_handle_t *handle, int exporter_pid);

/* Make it refer to an fd of this process. */
void pp_ze_handle_localise(ze_ipc_mem_handle_t *handle, int exporter_pid, int fd);

/*
 * One handle for each dma-buf behind the allocation, in order; the caller frees the array.
 * Returns how many, or 0 if the driver does not say.
 */
uint32_t pp_ze_part_handles(ze_context_handle_t context, const void *base,
			    ze_ipc_mem_handle_t **handles);

bool pp_ze_spans_tiles(ze_context_handle_t context, const void *base);

/*
 * Make the driver close its fds for memory of our own that is about to go. It does not for a
 * mapping or for any tile but one, and those fds would keep the VRAM.
 */
void pp_ze_drop_handles(ze_context_handle_t context, const void *base);

#endif
