// SPDX-License-Identifier: MIT
#include "source.h"

const struct pp_source pp_sources[] = {
	{ "device", "pooled", &pp_level_zero_ops, PEERPROBE_MEMORY_DEVICE },
	{ "device", "export", &pp_level_zero_ops, PEERPROBE_MEMORY_DEVICE, PEERPROBE_ALLOC_EXPORT },
	{ "host", "pooled", &pp_level_zero_ops, PEERPROBE_MEMORY_HOST },
	{ "host", "export", &pp_level_zero_ops, PEERPROBE_MEMORY_HOST, PEERPROBE_ALLOC_EXPORT },
	{ "shared", "pooled", &pp_level_zero_ops, PEERPROBE_MEMORY_SHARED },
	{}
};

int pp_buffer_write(struct pp_buffer *buffer, struct pp_pattern pattern)
{
	int err = 0;

	buffer->pattern = pattern;
	/* A GPU compresses what its fill command writes, and not what it merely copies. */
	if (pattern.constant)
		return buffer->source->ops->fill(buffer, pattern.constant);

	for (uint64_t done = 0; !err && done < buffer->size; done += PP_SCRATCH_SIZE) {
		size_t length = pp_min(buffer->size - done, PP_SCRATCH_SIZE);

		pp_pattern_fill(pattern, done, buffer->workspace->scratch, length);
		err = buffer->source->ops->store(buffer, done, length);
	}
	return err;
}
