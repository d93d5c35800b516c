/* SPDX-License-Identifier: MIT */
/* The operations for any buffer whose pointer is Level Zero's. */
#ifndef PP_SOURCES_LEVEL_ZERO_H
#define PP_SOURCES_LEVEL_ZERO_H

#include "source.h"

int pp_level_zero_locate(struct pp_buffer *buffer, uint64_t position,
			 struct peerprobe_location *location);
int pp_level_zero_copy_all(struct pp_buffer *buffer, bool store,
			   const struct peerprobe_piece *pieces, size_t count);

#endif
