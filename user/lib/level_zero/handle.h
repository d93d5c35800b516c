/* SPDX-License-Identifier: MIT */
/*
 * What Intel's IPC handles hold. Their layout is private, and no API returns these values.
 * Each @handle is the 64 bytes of a ze_ipc_mem_handle_t.
 */
#ifndef PP_LEVEL_ZERO_HANDLE_H
#define PP_LEVEL_ZERO_HANDLE_H

#include "base/util.h"

/* The dma-buf's fd, by its number in the process that made the handle. */
int pp_ze_handle_fd(const char *handle);

/* The offset into that dma-buf, which the driver adds when it opens the handle. */
uint64_t pp_ze_handle_offset(const char *handle);

/* Does it hold an fd and nothing else? */
bool pp_ze_handle_is_bare(const char *handle);

/* An opaque handle names its process, from which the driver can fetch the fd itself. */
bool pp_ze_handle_is_opaque(const char *handle, int exporter_pid);

/* The pid from which the driver will fetch the fd, or 0 if it takes the fd as this process's. */
int pp_ze_handle_exporter(const char *handle);

/* Make it refer to an fd of this process. */
void pp_ze_handle_localise(char *handle, int exporter_pid, int fd);

#endif
