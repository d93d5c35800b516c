// SPDX-License-Identifier: MIT
/* Level Zero's own allocations. The GPU moves the bytes, of host memory too. */
#include "level_zero.h"
#include "level_zero/query.h"

static int alloc(struct pp_buffer *buffer)
{
	return peerprobe_alloc(buffer->gpu, buffer->source->type, buffer->source->flags,
			       buffer->size, (void **)&buffer->pointer);
}

static void release(struct pp_buffer *buffer)
{
	peerprobe_free(buffer->gpu, buffer->pointer);
}

int pp_level_zero_locate(struct pp_buffer *buffer, uint64_t position,
			 struct peerprobe_location *location)
{
	return peerprobe_query(peerprobe_gpu_context(buffer->gpu), buffer->pointer + position,
			       location);
}

int pp_level_zero_store(struct pp_buffer *buffer, uint64_t position, size_t length)
{
	return peerprobe_copy(buffer->gpu, buffer->pointer + position, buffer->workspace->scratch,
			      length);
}

int pp_level_zero_load(struct pp_buffer *buffer, uint64_t position, size_t length)
{
	return peerprobe_copy(buffer->gpu, buffer->workspace->scratch, buffer->pointer + position,
			      length);
}

static int fill(struct pp_buffer *buffer, uint8_t value)
{
	return peerprobe_fill(buffer->gpu, buffer->pointer, value, buffer->size);
}

static int export_only(struct pp_buffer *buffer, int *fd)
{
	return pp_ze_export_only(peerprobe_gpu_context(buffer->gpu), buffer->pointer, fd);
}

const struct pp_source_ops pp_level_zero_ops = {
	.alloc = alloc,
	.free = release,
	.locate = pp_level_zero_locate,
	.store = pp_level_zero_store,
	.load = pp_level_zero_load,
	.fill = fill,
	.export_only = export_only,
	.needs_gpu = true,
};
