// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/mman.h>

#include "exporter.h"

#define MAX_SIZE (512 * GIB)

static const struct {
	const char *memory;
	int (*create)(struct pp_export *exported);
	unsigned int variant;
} exporters[] = {
	{ "udmabuf/small", pp_export_udmabuf },
	{ "udmabuf/huge", pp_export_udmabuf, MFD_HUGETLB },
	{ "drm/dumb", pp_export_dumb },
	{ "xe/system", pp_export_xe, PP_XE_SYSTEM },
	{ "xe/vram", pp_export_xe, PP_XE_VRAM },
	{ "xe/movable", pp_export_xe, PP_XE_VRAM | PP_XE_SYSTEM },
};

int pp_export_create(const char *memory, struct pp_export *exported)
{
	char valid[256] = "";

	if (!memory || !exported->size || exported->size > MAX_SIZE)
		return pp_fail(-EINVAL, "a dma-buf needs a type of memory, and 1 B to 512 GiB");
	if (!strncmp(memory, PP_HEAP_PREFIX, strlen(PP_HEAP_PREFIX)))
		return pp_export_heap(exported, memory + strlen(PP_HEAP_PREFIX));
	for (size_t i = 0; i < ARRAY_SIZE(exporters); i++) {
		if (!strcmp(exporters[i].memory, memory)) {
			exported->variant = exporters[i].variant;
			return exporters[i].create(exported);
		}
		pp_append(valid, sizeof(valid), "%s, ", exporters[i].memory);
	}
	return pp_fail(-EINVAL, "unknown memory '%s'; choose from: %sheap/NAME", memory, valid);
}

int peerprobe_dmabuf_create(const char *memory, uint64_t size, int *fd)
{
	struct pp_export exported = { size };
	int err = pp_export_create(memory, &exported);

	if (err)
		return err;
	munmap(exported.bytes, exported.length);
	*fd = exported.dmabuf;
	return 0;
}
