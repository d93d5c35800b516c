/* SPDX-License-Identifier: MIT */
#ifndef PP_LEVEL_ZERO_QUERY_H
#define PP_LEVEL_ZERO_QUERY_H

#include <peerprobe.h>

/*
 * As peerprobe_query(), but with no IPC handle and so no offset. @fd is the caller's to close. It
 * is -1 if there is no dma-buf, or if its pool is exported already.
 */
int pp_ze_export_only(struct _ze_context_handle_t *context, const void *pointer, int *fd);

#endif
