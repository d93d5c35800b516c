/* SPDX-License-Identifier: MIT */
/* The operations for any buffer whose state is a struct pp_export, which the CPU has mapped. */
#ifndef PP_SOURCES_MAPPED_H
#define PP_SOURCES_MAPPED_H

#include "exporters/exporter.h"
#include "source.h"

/* Make @exported the buffer's, or destroy it. */
int pp_mapped_take(struct pp_buffer *buffer, struct pp_export *exported);
void pp_mapped_free(struct pp_buffer *buffer);
int pp_mapped_locate(struct pp_buffer *buffer, uint64_t position,
		     struct peerprobe_location *location);
int pp_mapped_store(struct pp_buffer *buffer, struct peerprobe_piece piece);
int pp_mapped_load(struct pp_buffer *buffer, struct peerprobe_piece piece);

#endif
