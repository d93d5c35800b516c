// SPDX-License-Identifier: MIT
/* The dma-bufs of the library's exporters. Their owner is the CPU, through a mapping. */
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include "base/dmabuf.h"
#include "exporters/exporter.h"
#include "source.h"

static int alloc(struct pp_buffer *buffer)
{
	const struct peerprobe_gpu *gpu = buffer->gpu;
	struct pp_export *exported = malloc(sizeof(*exported));
	char name[64];
	int err;

	if (!exported)
		return pp_no_memory();
	*exported = (struct pp_export){ buffer->size,
					.wanted_gpu = gpu ? peerprobe_gpu_address(gpu) : NULL };
	snprintf(name, sizeof(name), "%s/%s", buffer->source->memory, buffer->source->style);
	err = pp_export_create(name, exported);
	if (err) {
		free(exported);
		return err;
	}
	buffer->state = exported;
	buffer->pointer = exported->bytes;
	return 0;
}

static void release(struct pp_buffer *buffer)
{
	pp_export_destroy(buffer->state);
	free(buffer->state);
}

static int locate(struct pp_buffer *buffer, uint64_t position, struct peerprobe_location *location)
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

static int bracket(const struct pp_export *exported, uint64_t edge)
{
	struct dma_buf_sync sync = { edge | DMA_BUF_SYNC_RW };

	if (exported->needs_sync && drmIoctl(exported->dmabuf, DMA_BUF_IOCTL_SYNC, &sync))
		return pp_fail(-EIO, "DMA_BUF_IOCTL_SYNC: %s", strerror(errno));
	return 0;
}

static int copy(struct pp_buffer *buffer, uint8_t *to, const uint8_t *from, size_t length)
{
	int err = bracket(buffer->state, DMA_BUF_SYNC_START);

	if (err)
		return err;
	memcpy(to, from, length);
	/* Writes to VRAM are combined and posted: the fence sends them, and a read lands them. */
	__sync_synchronize();
	(void)__atomic_load_n(buffer->pointer, __ATOMIC_SEQ_CST);
	return bracket(buffer->state, DMA_BUF_SYNC_END);
}

static int store(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	return copy(buffer, buffer->pointer + piece.offset, piece.data, piece.length);
}

static int load(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	return copy(buffer, piece.data, buffer->pointer + piece.offset, piece.length);
}

const struct pp_source_ops pp_mapped_ops = {
	.alloc = alloc,
	.free = release,
	.locate = locate,
	.store = store,
	.load = load,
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
	.free = release,
	.locate = locate,
	.store = store,
	.load = load,
	.sizes = (const uint64_t[]){ 2 * MIB, 0 },
	.movable = true,
};
