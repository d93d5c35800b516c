// SPDX-License-Identifier: MIT
/*
 * Memory that one worker allocates and its sibling opens from an IPC handle. The receiver is the
 * owner: it uses its pointer, and its query gives the peer the fd and offset.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/gpu_info.h"
#include "level_zero/fds.h"
#include "source.h"
#include "worker.h"

#define INTERIOR_BYTES 1021
/* The runtime's cache of freed memory may hand out other addresses first. */
#define REALLOCATIONS 8

struct share {
	uint8_t *allocation; /* in the exporter */
	struct peerprobe_ipc_handle handle;
};

static int prepare(struct pp_workspace *workspace)
{
	return workspace->workers ? 0 : pp_workers_create(&workspace->workers);
}

static void finish(struct pp_workspace *workspace)
{
	pp_workers_destroy(workspace->workers);
	workspace->workers = NULL;
}

/* The runtime settles the layout when it starts. */
static int start_workers(const struct pp_buffer *buffer)
{
	struct pp_workers *workers = buffer->workspace->workers;
	struct pp_text gpu = pp_gpu_info(buffer->gpu)->name;
	unsigned int layout = buffer->source->flags & IPC_LAYOUTS;

	if (layout != workers->layout || strcmp(gpu.text, workers->gpu.text) != 0) {
		pp_worker_stop(&workers->receiver);
		pp_worker_stop(&workers->exporter);
		workers->layout = layout;
		workers->gpu = gpu;
	}
	/* The runtime caches the fds that it fetches, and no case is to inherit another's. */
	if (buffer->source->flags & IPC_BY_DRIVER && !workers->buffers)
		pp_worker_stop(&workers->receiver);
	return pp_worker_start(workers, &workers->exporter) ?:
		       pp_worker_start(workers, &workers->receiver);
}

static uint64_t displacement(const struct pp_buffer *buffer)
{
	return buffer->source->flags & IPC_INTERIOR ? INTERIOR_BYTES : 0;
}

/* @message receives the handle, if there is one, and the receiver's pointer. */
static int hand_over(const struct pp_buffer *buffer, struct pp_message *message)
{
	struct pp_workers *workers = buffer->workspace->workers;
	const struct share *share = buffer->state;

	*message = (struct pp_message){
		.flags = buffer->source->flags,
		.pointer = share->allocation + displacement(buffer),
	};
	return pp_worker_call(&workers->exporter, PP_DO_GET, message) ?:
		       pp_worker_call(&workers->receiver, PP_DO_OPEN, message);
}

/* Leaves the message of the failure that led here, unless there is a new one. */
static void unshare_memory(struct pp_buffer *buffer)
{
	struct pp_workers *workers = buffer->workspace->workers;
	struct share *share = buffer->state;
	struct pp_message opened = { .pointer = buffer->pointer };
	struct pp_message allocated = { .pointer = share->allocation, .handle = share->handle };

	if (buffer->pointer && workers->receiver.socket >= 0)
		pp_worker_call(&workers->receiver, PP_DO_CLOSE, &opened);
	if (share->handle.inode && workers->exporter.socket >= 0)
		pp_worker_call(&workers->exporter, PP_DO_PUT, &allocated);
	if (share->allocation && workers->exporter.socket >= 0)
		pp_worker_call(&workers->exporter, PP_DO_FREE, &allocated);
	buffer->pointer = NULL;
	*share = (struct share){};
}

static int share_memory(struct pp_buffer *buffer)
{
	struct share *share = buffer->state;
	struct pp_message message = {
		.type = buffer->source->type,
		.length = displacement(buffer) + buffer->size,
	};
	int err = pp_worker_call(&buffer->workspace->workers->exporter, PP_DO_ALLOC, &message);

	share->allocation = message.pointer;
	err = err ?: hand_over(buffer, &message);
	share->handle = message.handle;
	if (!err)
		buffer->pointer = message.pointer;
	return err;
}

/* Until the exporter has new memory at an address that the receiver has opened before. */
static int reallocate(struct pp_buffer *buffer)
{
	const struct share *share = buffer->state;

	for (int i = 0; i < REALLOCATIONS; i++) {
		const uint8_t *before = share->allocation;
		int err;

		unshare_memory(buffer);
		err = share_memory(buffer);
		if (err || share->allocation == before)
			return err;
	}
	return pp_fail(-EOPNOTSUPP, "the runtime never gave the same address twice");
}

static void release(struct pp_buffer *buffer)
{
	unshare_memory(buffer);
	free(buffer->state);
	buffer->workspace->workers->buffers--;
}

static int alloc(struct pp_buffer *buffer)
{
	int err = start_workers(buffer);

	if (err)
		return err;
	buffer->state = calloc(1, sizeof(struct share));
	if (!buffer->state)
		return pp_no_memory();
	buffer->workspace->workers->buffers++;
	err = share_memory(buffer);
	if (!err && buffer->source->flags & IPC_REALLOCATED)
		err = reallocate(buffer);
	if (err)
		release(buffer);
	return err;
}

static int locate(struct pp_buffer *buffer, uint64_t position, struct peerprobe_location *location)
{
	struct pp_workers *workers = buffer->workspace->workers;
	struct pp_message message = { .pointer = buffer->pointer + position };
	const struct share *share = buffer->state;
	uint64_t offset = share->handle.offset + position;
	int err;

	err = pp_worker_call(&workers->receiver, PP_DO_QUERY, &message);
	if (err)
		return err;
	*location = message.location;
	location->fd = message.has_fd ? message.fd : -1;
	if (location->fd < 0)
		return 0;

	/* The peer proves the receiver's view, which says nothing unless it is the exporter's. */
	if (pp_dmabuf_inode(location->fd) != share->handle.inode)
		return pp_fail(-ESTALE, "the receiver opened another dma-buf than the exporter's");
	if (location->offset != offset)
		return pp_fail(-EFAULT,
			       "the exporter's offset is %#" PRIx64
			       ", and the receiver's %#" PRIx64,
			       offset, location->offset);
	return 0;
}

/* The exporter goes only now, since the buffer's neighbours come from it too. */
static int locate_orphan(struct pp_buffer *buffer, uint64_t position,
			 struct peerprobe_location *location)
{
	pp_worker_stop(&buffer->workspace->workers->exporter);
	return locate(buffer, position, location);
}

static int store(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	struct pp_workers *workers = buffer->workspace->workers;
	struct pp_message message = { .pointer = buffer->pointer + piece.offset,
				      .length = piece.length };

	memcpy(workers->window, piece.data, piece.length);
	return pp_worker_call(&workers->receiver, PP_DO_STORE, &message);
}

static int load(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	struct pp_workers *workers = buffer->workspace->workers;
	struct pp_message message = { .pointer = buffer->pointer + piece.offset,
				      .length = piece.length };
	int err = pp_worker_call(&workers->receiver, PP_DO_LOAD, &message);

	memcpy(piece.data, workers->window, piece.length);
	return err;
}

static int cycle(struct pp_buffer *buffer, int *fds)
{
	struct pp_workers *workers = buffer->workspace->workers;
	struct pp_message message;
	int err;

	err = hand_over(buffer, &message);
	err = err ?: pp_worker_call(&workers->receiver, PP_DO_CLOSE, &message);
	err = err ?: pp_worker_call(&workers->exporter, PP_DO_PUT, &message);
	err = err ?: pp_worker_call(&workers->receiver, PP_DO_COUNT_FDS, &message);
	*fds = message.number;
	err = err ?: pp_worker_call(&workers->exporter, PP_DO_COUNT_FDS, &message);
	*fds += message.number;
	return err;
}

/* With the exporter gone there is nothing to repeat. */
const struct pp_source_ops pp_ipc_orphan_ops = {
	.alloc = alloc,
	.free = release,
	.locate = locate_orphan,
	.store = store,
	.load = load,
	.prepare = prepare,
	.finish = finish,
	.sizes = pp_brief_sizes,
	.needs_gpu = true,
};

const struct pp_source_ops pp_ipc_ops = {
	.alloc = alloc,
	.free = release,
	.locate = locate,
	.store = store,
	.load = load,
	.cycle = cycle,
	.prepare = prepare,
	.finish = finish,
	.sizes = pp_brief_sizes,
	.needs_gpu = true,
};
