// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "source.h"
#include "worker.h"

#define MAX_SIZE (512 * GIB)

#define SOURCE(memory, style, ops, type, when, flags) \
	{ memory, style, &pp_##ops##_ops, PEERPROBE_MEMORY_##type, PP_WHEN_##when, flags },

const struct pp_source pp_sources[] = {
#include "sources.def"
	{}
};

const uint64_t pp_brief_sizes[] = { 4 * KIB, 3 * MIB, 0 };

int pp_buffer_write(struct pp_buffer *buffer, struct pp_pattern pattern)
{
	int err = 0;

	buffer->earlier = buffer->pattern;
	buffer->pattern = pattern;
	/* A GPU compresses what its fill command writes, and not what it merely copies. */
	if (pattern.constant)
		return buffer->source->ops->fill(buffer, pattern.constant);

	for (uint64_t done = 0; !err && done < buffer->size; done += PP_SCRATCH_SIZE) {
		size_t length = pp_min(buffer->size - done, PP_SCRATCH_SIZE);

		pp_pattern_fill(pattern, done, buffer->workspace->scratch, length);
		err = buffer->source->ops->store(buffer, done, length);
	}
	return err;
}

static int create_dmabuf(const struct pp_source *source, uint64_t size, int *fd)
{
	struct pp_workspace workspace = {};
	struct pp_buffer buffer = { source, &workspace, NULL, size };
	struct peerprobe_location location;
	int err = source->ops->alloc(&buffer);

	if (err)
		return err;
	err = source->ops->locate(&buffer, 0, &location);
	source->ops->free(&buffer);
	if (!err)
		*fd = location.fd;
	return err;
}

int peerprobe_dmabuf_create(const char *memory, uint64_t size, int *fd)
{
	char valid[256] = "";

	if (!memory || !size || size > MAX_SIZE)
		return pp_fail(-EINVAL, "a dma-buf needs a type of memory, and 1 B to 512 GiB");
	for (const struct pp_source *source = pp_sources; source->memory; source++) {
		char name[64];

		if (source->ops->needs_gpu)
			continue;
		snprintf(name, sizeof(name), "%s/%s", source->memory, source->style);
		if (!strcmp(name, memory))
			return create_dmabuf(source, size, fd);
		pp_append(valid, sizeof(valid), "%s%s", *valid ? ", " : "", name);
	}
	return pp_fail(-EINVAL, "unknown memory '%s'; choose from: %s", memory, valid);
}
