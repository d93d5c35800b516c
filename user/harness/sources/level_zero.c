// SPDX-License-Identifier: MIT
/* Level Zero's own allocations. The GPU moves the bytes, of host memory too. */
#include "harness/ring.h"
#include "level_zero.h"
#include "level_zero/gpu.h"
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

int pp_level_zero_copy_all(struct pp_buffer *buffer, bool store,
			   const struct peerprobe_piece *pieces, size_t count)
{
	struct pp_copy copies[PP_MAX_LANES];

	for (size_t i = 0; i < count; i++) {
		void *own = buffer->pointer + pieces[i].offset, *lane = pieces[i].data;

		copies[i] = (struct pp_copy){ store ? own : lane, store ? lane : own,
					      pieces[i].length };
	}
	return pp_gpu_copy_all(buffer->gpu, copies, count);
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
	.copy_all = pp_level_zero_copy_all,
	.fill = fill,
	.export_only = export_only,
	.needs_gpu = true,
};
