// SPDX-License-Identifier: MIT
/* The kernel's dma-heaps. */
#include <fcntl.h>
#include <linux/dma-heap.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "exporter.h"

/* The CMA heap's name depends on the kernel and the firmware. */
static const struct {
	enum pp_heap heap;
	const char *path;
} heaps[] = {
	{ PP_HEAP_SYSTEM, "/dev/dma_heap/system" },
	{ PP_HEAP_CMA, "/dev/dma_heap/default_cma_region" },
	{ PP_HEAP_CMA, "/dev/dma_heap/reserved" },
	{ PP_HEAP_CMA, "/dev/dma_heap/linux,cma" },
};

static int open_heap(enum pp_heap heap)
{
	for (size_t i = 0; i < ARRAY_SIZE(heaps); i++) {
		int fd;

		if (heaps[i].heap != heap)
			continue;
		fd = open(heaps[i].path, O_RDONLY | O_CLOEXEC);
		if (fd >= 0)
			return fd;
		if (errno != ENOENT)
			return pp_fail(-EOPNOTSUPP, "%s: %s", heaps[i].path, strerror(errno));
	}
	return pp_fail(-EOPNOTSUPP, "the kernel has no %s heap in /dev/dma_heap",
		       heap == PP_HEAP_CMA ? "cma" : "system");
}

int pp_export_heap(struct pp_export *exported)
{
	struct dma_heap_allocation_data request = {
		.len = pp_round_up(exported->size, sysconf(_SC_PAGESIZE)),
		.fd_flags = O_RDWR | O_CLOEXEC,
	};
	int heap, err;

	/* The system heap takes whatever it is asked for, and the OOM killer pays. */
	if (request.len / sysconf(_SC_PAGESIZE) > (uint64_t)sysconf(_SC_AVPHYS_PAGES))
		return pp_fail(-ENOMEM, "less than %s of memory is free",
			       pp_size_text(request.len).text);
	heap = open_heap(exported->variant);
	if (heap < 0)
		return heap;
	err = ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &request) ? pp_export_refused("a heap buffer") : 0;
	close(heap);
	if (err)
		return err;
	exported->dmabuf = (int)request.fd;
	exported->length = request.len;
	exported->needs_sync = true;
	return pp_export_map(exported, exported->dmabuf, 0);
}
