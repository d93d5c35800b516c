/* SPDX-License-Identifier: MIT */
/* Where an allocation starts in its dma-buf. */
#ifndef PP_LEVEL_ZERO_OFFSET_H
#define PP_LEVEL_ZERO_OFFSET_H

#include "loader.h"

/* The id of the buffer object at @address, which all of a pool shares; 0 if there is none. */
uint64_t pp_ze_object_id(ze_context_handle_t context, uint64_t address);

/* Is it from zeVirtualMemMap()? */
bool pp_ze_is_mapping(ze_context_handle_t context, const void *base, size_t length);

/*
 * For an allocation that is shorter than its dma-buf; @location has its base, length and
 * dmabuf_size. Returns NULL, or a static string that says why it cannot be known.
 */
const char *pp_ze_find_start(ze_context_handle_t context, const struct peerprobe_location *location,
			     const char *handle, uint64_t *start);

#endif
