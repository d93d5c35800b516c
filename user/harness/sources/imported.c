// SPDX-License-Identifier: MIT
/*
 * A dma-buf imported into Level Zero as the type in the flags. The importing GPU uses its
 * pointer, and the peer the original. That is a udmabuf, or VRAM which another card imports.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "level_zero.h"
#include "level_zero/fds.h"

struct imported {
	void *original; /* if it is VRAM */
	int fd;
};

static int open_other_gpu(struct pp_workspace *workspace)
{
	char name[PEERPROBE_NAME_SIZE];

	for (size_t i = 0; !workspace->other_gpu && !peerprobe_gpu_list(i, name); i++) {
		struct peerprobe_gpu *gpu;
		int err = peerprobe_gpu_open(name, &gpu);

		if (err)
			return err;
		if (!strcmp(peerprobe_gpu_address(gpu), peerprobe_gpu_address(workspace->gpu)))
			peerprobe_gpu_close(gpu);
		else
			workspace->other_gpu = gpu;
	}
	return workspace->other_gpu ? 0 : pp_fail(-EOPNOTSUPP, "there is no second card to import");
}

static void finish(struct pp_workspace *workspace)
{
	peerprobe_gpu_close(workspace->other_gpu);
	workspace->other_gpu = NULL;
}

static int export_vram(struct pp_buffer *buffer, struct imported *imported, uint64_t *offset)
{
	struct pp_workspace *workspace = buffer->workspace;
	struct peerprobe_location location = { .fd = -1 };
	int err = open_other_gpu(workspace);

	buffer->gpu = workspace->other_gpu;
	if (!err)
		err = peerprobe_alloc(workspace->gpu, PEERPROBE_MEMORY_DEVICE,
				      PEERPROBE_ALLOC_EXPORT, buffer->size, &imported->original);
	/* Untouched memory may have no pages yet. */
	err = err ?: peerprobe_fill(workspace->gpu, imported->original, 0, buffer->size);
	if (!err)
		err = peerprobe_query(peerprobe_gpu_context(workspace->gpu), imported->original,
				      &location);
	imported->fd = location.fd;
	*offset = location.offset;
	if (!err && location.covered < buffer->size)
		return pp_fail(-EOPNOTSUPP, "%s",
			       location.why_no_fd ?: "an import covers only one tile of several");
	return err;
}

static void release(struct pp_buffer *buffer)
{
	struct imported *imported = buffer->state;

	peerprobe_free(buffer->gpu, buffer->pointer);
	if (imported->fd >= 0)
		close(imported->fd);
	peerprobe_free(buffer->workspace->gpu, imported->original);
	free(imported);
}

static int alloc(struct pp_buffer *buffer)
{
	struct imported *imported = malloc(sizeof(*imported));
	uint64_t offset = 0;
	int err;

	if (!imported)
		return pp_no_memory();
	*imported = (struct imported){ NULL, -1 };
	buffer->state = imported;
	if (buffer->source->type == PEERPROBE_MEMORY_DEVICE)
		err = export_vram(buffer, imported, &offset);
	else /* A discrete GPU maps no less than 64 KiB. */
		err = peerprobe_dmabuf_create("udmabuf/small", pp_round_up(buffer->size, 64 * KIB),
					      &imported->fd);
	if (!err)
		err = peerprobe_alloc_from_fd(buffer->gpu, buffer->source->flags, imported->fd,
					      (void **)&buffer->pointer);
	if (err)
		release(buffer);
	else
		buffer->pointer += offset;
	return err;
}

static int locate(struct pp_buffer *buffer, uint64_t position, struct peerprobe_location *location)
{
	const struct imported *imported = buffer->state;
	int err;

	if (imported->original)
		return peerprobe_query(peerprobe_gpu_context(buffer->workspace->gpu),
				       (uint8_t *)imported->original + position, location);
	err = pp_level_zero_locate(buffer, position, location);
	if (!err && location->fd >= 0 &&
	    pp_dmabuf_inode(location->fd) != pp_dmabuf_inode(imported->fd))
		return pp_fail(-ESTALE, "the imported pointer exports another dma-buf");
	return err;
}

static int cycle(struct pp_buffer *buffer, int *fds)
{
	const struct imported *imported = buffer->state;
	void *pointer;
	int err = peerprobe_alloc_from_fd(buffer->gpu, buffer->source->flags, imported->fd,
					  &pointer);

	if (err)
		return err;
	peerprobe_free(buffer->gpu, pointer);
	*fds = pp_fd_count(pp_dmabuf_inode(imported->fd));
	return *fds < 0 ? *fds : 0;
}

const struct pp_source_ops pp_imported_ops = {
	.alloc = alloc,
	.free = release,
	.locate = locate,
	.copy_all = pp_level_zero_copy_all,
	.cycle = cycle,
	.finish = finish,
	.sizes = pp_brief_sizes,
	.needs_gpu = true,
};
