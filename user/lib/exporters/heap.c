// SPDX-License-Identifier: MIT
/* The kernel's dma-heaps. */
#include <fcntl.h>
#include <glob.h>
#include <linux/dma-heap.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "exporter.h"

#define HEAPS "/dev/dma_heap"

/* These names are valid on every machine. The CMA heap's own depends on kernel and firmware. */
static const struct {
	const char *name;
	const char *file;
} usual_heaps[] = {
	{ "system", "system" }, { "cma", "default_cma_region" },
	{ "cma", "reserved" },	{ "cma", "linux,cma" },
	{ "cma", "cma" },
};

bool pp_heap_at(size_t index, char name[PP_HEAP_NAME_SIZE])
{
	glob_t heaps;
	bool found;

	if (glob(HEAPS "/*", 0, NULL, &heaps))
		return false;
	found = index < heaps.gl_pathc;
	if (found)
		snprintf(name, PP_HEAP_NAME_SIZE, "%s", basename(heaps.gl_pathv[index]));
	globfree(&heaps);
	return found;
}

int pp_heap_check_name(const char *wanted)
{
	char name[PP_HEAP_NAME_SIZE], valid[384] = "";

	for (size_t i = 0; pp_heap_at(i, name); i++) {
		if (!strcmp(name, wanted))
			return 0;
		pp_append(valid, sizeof(valid), "%sheap/%s", i ? ", " : "", name);
	}
	if (*valid)
		return pp_fail(-EINVAL, "unknown heap '%s'; choose from: %s", wanted, valid);
	return pp_fail(-EINVAL, "unknown heap '%s', and " HEAPS " has none; load the heap's driver",
		       wanted);
}

/* -ENOENT if there is no such heap. */
static int open_file(const char *file)
{
	char path[sizeof(HEAPS) + PP_HEAP_NAME_SIZE];
	int fd;

	snprintf(path, sizeof(path), HEAPS "/%s", file);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	return pp_fail(errno == ENOENT ? -ENOENT : -EOPNOTSUPP, "%s: %s", path, strerror(errno));
}

static int open_heap(const char *name)
{
	bool is_usual = false;
	int fd = -ENOENT;

	for (size_t i = 0; fd == -ENOENT && i < ARRAY_SIZE(usual_heaps); i++) {
		if (strcmp(usual_heaps[i].name, name) != 0)
			continue;
		is_usual = true;
		fd = open_file(usual_heaps[i].file);
	}
	if (!is_usual)
		fd = pp_heap_check_name(name) ?: open_file(name);
	if (fd == -ENOENT)
		return pp_fail(-EOPNOTSUPP, "the kernel has no %s heap in " HEAPS, name);
	return fd;
}

static int allocate(struct pp_export *exported, int heap)
{
	struct dma_heap_allocation_data request = {
		.len = pp_round_up(exported->size, sysconf(_SC_PAGESIZE)),
		.fd_flags = O_RDWR | O_CLOEXEC,
	};

	/* The system heap takes whatever it is asked for, and the OOM killer pays. */
	if (request.len / sysconf(_SC_PAGESIZE) > (uint64_t)sysconf(_SC_AVPHYS_PAGES))
		return pp_fail(-ENOMEM, "less than %s of memory is free",
			       pp_size_text(request.len).text);
	if (ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &request))
		return pp_export_refused("a heap buffer");
	exported->dmabuf = (int)request.fd;
	exported->length = request.len;
	exported->needs_sync = true;
	return pp_export_map_dmabuf(exported);
}

int pp_export_heap(struct pp_export *exported, const char *name)
{
	int heap = open_heap(name), err;

	if (heap < 0)
		return heap;
	err = allocate(exported, heap);
	close(heap);
	return err;
}
