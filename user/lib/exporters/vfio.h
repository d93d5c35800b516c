/* SPDX-License-Identifier: MIT */
/* Ranges of a device's memory BAR, as vfio-pci exports them. The CPU has VFIO's own mapping. */
#ifndef PP_VFIO_H
#define PP_VFIO_H

#include "exporter.h"

#define PP_VFIO_MAX_RANGES 3

struct pp_vfio {
	struct pp_text address;
	int container, group, device;
	unsigned int bar;
	uint64_t bar_offset; /* in the device's fd */
	uint64_t bar_size;
};

/* VFIO resets the device at both ends. Call pp_vfio_close() either way. */
int pp_vfio_open(struct pp_vfio *vfio, const char *address);
void pp_vfio_close(struct pp_vfio *vfio);

/*
 * Export the BAR from @start on, in as many ranges as the variant says, the last one first.
 * The dma-buf is revoked by pp_vfio_close().
 */
int pp_export_vfio(struct pp_export *exported, const struct pp_vfio *vfio, uint64_t start);

#endif
