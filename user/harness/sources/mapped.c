// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "base/dmabuf.h"
#include "mapped.h"

int pp_mapped_refused(const char *what)
{
	int error = errno;

	return pp_fail(error == ENOMEM || error == ENOSPC ? -ENOMEM : -EIO, "cannot make %s: %s",
		       what, strerror(error));
}

int pp_mapped_adopt(struct pp_buffer *buffer, struct pp_mapped mapped, int fd, uint64_t offset)
{
	struct pp_mapped *state = malloc(sizeof(*state));
	void *pointer = MAP_FAILED;
	int err;

	if (state)
		pointer = mmap(NULL, mapped.length, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
			       (off_t)offset);
	if (pointer == MAP_FAILED) {
		err = pp_mapped_refused("a CPU mapping of the buffer");
		close(mapped.dmabuf);
		free(state);
		return err;
	}
	*state = mapped;
	buffer->state = state;
	buffer->pointer = pointer;
	return 0;
}

void pp_mapped_free(struct pp_buffer *buffer)
{
	struct pp_mapped *mapped = buffer->state;

	munmap(buffer->pointer, mapped->length);
	close(mapped->dmabuf);
	free(mapped);
}

int pp_mapped_locate(struct pp_buffer *buffer, uint64_t position,
		     struct peerprobe_location *location)
{
	const struct pp_mapped *mapped = buffer->state;

	*location = (struct peerprobe_location){
		.type = buffer->source->type,
		.fd = fcntl(mapped->dmabuf, F_DUPFD_CLOEXEC, 0),
		.base = buffer->pointer,
		.length = buffer->size,
		.offset = position,
		.covered = buffer->size - position,
	};
	if (location->fd < 0)
		return pp_no_fds();
	snprintf(location->gpu, sizeof(location->gpu), "%s", mapped->gpu.text);
	return pp_dmabuf_size(location->fd, &location->dmabuf_size);
}

static int bracket(const struct pp_mapped *mapped, uint64_t edge)
{
	struct dma_buf_sync sync = { edge | DMA_BUF_SYNC_RW };

	if (mapped->bracket && drmIoctl(mapped->dmabuf, DMA_BUF_IOCTL_SYNC, &sync))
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

int pp_mapped_store(struct pp_buffer *buffer, uint64_t position, size_t length)
{
	return copy(buffer, buffer->pointer + position, buffer->workspace->scratch, length);
}

int pp_mapped_load(struct pp_buffer *buffer, uint64_t position, size_t length)
{
	return copy(buffer, buffer->workspace->scratch, buffer->pointer + position, length);
}
