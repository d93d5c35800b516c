// SPDX-License-Identifier: MIT
/* The dma-bufs of the library's exporters. Their owner is the CPU, through a mapping. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/dmabuf.h"
#include "harness/cpu_access.h"
#include "mapped.h"

int pp_mapped_take(struct pp_buffer *buffer, struct pp_export *exported)
{
	struct pp_export *kept = malloc(sizeof(*kept));

	if (!kept) {
		pp_export_destroy(exported);
		return pp_no_memory();
	}
	*kept = *exported;
	buffer->state = kept;
	buffer->pointer = kept->bytes;
	return 0;
}

static int alloc(struct pp_buffer *buffer)
{
	const struct peerprobe_gpu *gpu = buffer->gpu;
	struct pp_export exported = { buffer->size,
				      .wanted_gpu = gpu ? peerprobe_gpu_address(gpu) : NULL };
	char name[sizeof(PP_HEAP_PREFIX) + PP_HEAP_NAME_SIZE];

	snprintf(name, sizeof(name), "%s/%s", buffer->source->memory, buffer->source->style);
	return pp_export_create(name, &exported) ?: pp_mapped_take(buffer, &exported);
}

void pp_mapped_free(struct pp_buffer *buffer)
{
	pp_export_destroy(buffer->state);
	free(buffer->state);
}

int pp_mapped_locate(struct pp_buffer *buffer, uint64_t position,
		     struct peerprobe_location *location)
{
	const struct pp_export *exported = buffer->state;

	*location = (struct peerprobe_location){
		.type = buffer->source->type,
		.fd = fcntl(exported->dmabuf, F_DUPFD_CLOEXEC, 0),
		.base = buffer->pointer,
		.length = buffer->size,
		.offset = position,
		.covered = buffer->size - position,
	};
	if (location->fd < 0)
		return pp_no_fds();
	snprintf(location->gpu, sizeof(location->gpu), "%s", exported->gpu.text);
	return pp_dmabuf_size(location->fd, &location->dmabuf_size);
}

static int sync_fd(const struct pp_export *exported)
{
	return exported->needs_sync ? exported->dmabuf : -1;
}

int pp_mapped_store(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	return pp_cpu_write(sync_fd(buffer->state), buffer->pointer + piece.offset, piece.data,
			    piece.length);
}

int pp_mapped_load(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	return pp_cpu_read(sync_fd(buffer->state), piece.data, buffer->pointer + piece.offset,
			   piece.length);
}

const struct pp_source_ops pp_mapped_ops = {
	.alloc = alloc,
	.free = pp_mapped_free,
	.locate = pp_mapped_locate,
	.store = pp_mapped_store,
	.load = pp_mapped_load,
	.sizes = pp_brief_sizes,
};

static int check_room(const struct pp_buffer *buffer)
{
	return pp_xe_check_room(buffer->gpu ? peerprobe_gpu_address(buffer->gpu) : NULL,
				buffer->size);
}

static int alloc_movable(struct pp_buffer *buffer)
{
	return check_room(buffer) ?: alloc(buffer);
}

const struct pp_source_ops pp_movable_ops = {
	.alloc = alloc_movable,
	.check_room = check_room,
	.free = pp_mapped_free,
	.locate = pp_mapped_locate,
	.store = pp_mapped_store,
	.load = pp_mapped_load,
	.sizes = (const uint64_t[]){ 2 * MIB, 0 },
	.movable = true,
};
