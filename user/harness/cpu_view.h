/* SPDX-License-Identifier: MIT */
/* Does a dma-buf's own mmap show the bytes that the peer reads? */
#ifndef PP_CPU_VIEW_H
#define PP_CPU_VIEW_H

#include "exchange.h"

/* The CPU reads a BAR slowly, so of a larger buffer it compares this much, evenly spread. */
#define PP_CPU_VIEW_LIMIT (64 * MIB)

struct pp_sample {
	uint64_t start;
	uint64_t end;
};

/* Move on to the next of the bytes to compare. Begin with zeros. False past the last. */
bool pp_next_sample(struct pp_sample *sample, uint64_t start, uint64_t end);

/* Map @length bytes for reading. If that returns NULL, @finding is a skip that says why. */
uint8_t *pp_map_for_cpu(int fd, uint64_t offset, uint64_t length, struct pp_finding *finding);

/* What pp_cpu_read() takes for @fd, so that the buffer stays where it is. */
int pp_sync_fd(int fd);

/* The first half of the case: the owner writes a new pattern, and the peer reads it. */
bool pp_take_peers_view(struct pp_rig *rig, struct peerprobe_import *import,
			const struct pp_route *route, struct pp_result *result);

/* The second half, for when the import has ended. @mapped is the whole dma-buf. */
void pp_compare_cpu_view(const struct pp_rig *rig, const uint8_t *mapped, struct pp_result *result);

#endif
