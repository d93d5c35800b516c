// SPDX-License-Identifier: MIT
/* The kernel's dma-heaps. */
#include <fcntl.h>
#include <linux/dma-heap.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/sources/mapped.h"

/* The CMA heap's name depends on the kernel and the firmware. */
static const struct {
	const char *style;
	const char *path;
} heaps[] = {
	{ "system", "/dev/dma_heap/system" },
	{ "cma", "/dev/dma_heap/default_cma_region" },
	{ "cma", "/dev/dma_heap/reserved" },
	{ "cma", "/dev/dma_heap/linux,cma" },
};

static int open_heap(const char *style)
{
	for (size_t i = 0; i < ARRAY_SIZE(heaps); i++) {
		int fd;

		if (strcmp(heaps[i].style, style) != 0)
			continue;
		fd = open(heaps[i].path, O_RDONLY | O_CLOEXEC);
		if (fd >= 0)
			return fd;
		if (errno != ENOENT)
			return pp_fail(-EOPNOTSUPP, "%s: %s", heaps[i].path, strerror(errno));
	}
	return pp_fail(-EOPNOTSUPP, "the kernel has no %s heap in /dev/dma_heap", style);
}

static int alloc(struct pp_buffer *buffer)
{
	struct dma_heap_allocation_data request = {
		.len = pp_round_up(buffer->size, sysconf(_SC_PAGESIZE)),
		.fd_flags = O_RDWR | O_CLOEXEC,
	};
	int heap, err;

	/* The system heap takes whatever it is asked for, and the OOM killer pays. */
	if (request.len / sysconf(_SC_PAGESIZE) > (uint64_t)sysconf(_SC_AVPHYS_PAGES))
		return pp_fail(-ENOMEM, "less than %s of memory is free",
			       pp_size_text(request.len).text);
	heap = open_heap(buffer->source->style);
	if (heap < 0)
		return heap;
	err = ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &request) ? pp_mapped_refused("a heap buffer") : 0;
	close(heap);
	if (err)
		return err;
	return pp_mapped_adopt(buffer, (struct pp_mapped){ request.fd, request.len, true },
			       request.fd, 0);
}

const struct pp_source_ops pp_heap_ops = {
	.alloc = alloc,
	PP_MAPPED_OPS,
	.sizes = pp_brief_sizes,
};
