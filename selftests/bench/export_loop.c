// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: export_loop LIVE
 * Keeps LIVE small allocations. For each number on its input, it allocates, exports and frees
 * unpooled memory that many times, and prints the nanoseconds that took.
 */
#include <stdio.h>
#include <stdlib.h>

#include <level_zero/ze_api.h>

#include "cli/bench/bench.h"

/* No pool takes this much. */
#define UNPOOLED (4 * MIB)

static void *allocate(struct peerprobe_gpu *gpu, unsigned int flags, size_t size)
{
	void *pointer;

	if (peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, flags, size, &pointer)) {
		fprintf(stderr, "export_loop: %s\n", peerprobe_error());
		exit(1);
	}
	return pointer;
}

static void cycle(struct peerprobe_gpu *gpu)
{
	ze_external_memory_export_fd_t export = {
		.stype = ZE_STRUCTURE_TYPE_EXTERNAL_MEMORY_EXPORT_FD,
		.flags = ZE_EXTERNAL_MEMORY_TYPE_FLAG_DMA_BUF,
	};
	ze_memory_allocation_properties_t properties = {
		.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES,
		.pNext = &export,
	};
	void *pointer = allocate(gpu, PEERPROBE_ALLOC_EXPORT, UNPOOLED);

	if (zeMemGetAllocProperties(peerprobe_gpu_context(gpu), pointer, &properties, NULL))
		abort();
	peerprobe_free(gpu, pointer);
}

int main(int argc, char **argv)
{
	struct peerprobe_gpu *gpu;
	char line[16];

	if (argc != 2 || peerprobe_gpu_open(NULL, &gpu)) {
		fprintf(stderr, "export_loop: needs a count, and a GPU. %s\n", peerprobe_error());
		return 1;
	}
	for (long live = strtol(argv[1], NULL, 0); live > 0; live--)
		allocate(gpu, 0, 64);
	while (fgets(line, sizeof(line), stdin)) {
		uint64_t start = pp_now_ns();

		for (long left = strtol(line, NULL, 0); left > 0; left--)
			cycle(gpu);
		printf("%" PRIu64 "\n", pp_now_ns() - start);
		fflush(stdout);
	}
	return 0;
}
