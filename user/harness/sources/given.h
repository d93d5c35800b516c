/* SPDX-License-Identifier: MIT */
/* Memory that the user brings: an inherited dma-buf, or the BAR of a device that VFIO has. */
#ifndef PP_SOURCES_GIVEN_H
#define PP_SOURCES_GIVEN_H

#include "base/gpu_info.h"
#include "exporters/vfio.h"
#include "source.h"

struct pp_given {
	struct pp_gpu_info device; /* whose memory it may be; its address is "" if there is none */
	char notice[256]; /* what the run does to that memory */

	int fd;
	bool ownerless; /* the CPU cannot write the dma-buf, so nobody knows the right bytes */

	struct pp_vfio vfio; /* opened for the first buffer, since that resets the device */
	bool is_open;
	uint64_t used; /* of the BAR, by this many buffers: */
	unsigned int buffers;
};

extern const struct pp_source_ops pp_inherited_ops;

#endif
