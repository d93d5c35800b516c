/* SPDX-License-Identifier: MIT */
/* An allocation that spans tiles has a dma-buf on each, which only an Intel extension reveals. */
#ifndef PP_LEVEL_ZERO_TILES_H
#define PP_LEVEL_ZERO_TILES_H

#include "loader.h"

/*
 * One handle for each dma-buf behind the allocation, in order; the caller frees the array.
 * Returns how many, or 0 if the driver does not say.
 */
uint32_t pp_ze_part_handles(ze_context_handle_t context, const void *base,
			    ze_ipc_mem_handle_t **handles);

bool pp_ze_spans_tiles(ze_context_handle_t context, const void *base);

/*
 * Make the driver close its fds for memory of our own that is about to be freed. By itself it
 * closes only one tile's fd, and none of a virtual mapping, and an open fd keeps the VRAM in use.
 */
void pp_ze_drop_handles(ze_context_handle_t context, const void *base);

#endif
