// SPDX-License-Identifier: MIT
#include "given.h"
#include "harness/cpu_access.h"
#include "mapped.h"

static int adopt(struct pp_buffer *buffer)
{
	struct pp_export exported = {};

	return pp_export_adopt(&exported, buffer->workspace->given->fd) ?:
		       pp_mapped_take(buffer, &exported);
}

const struct pp_source_ops pp_inherited_ops = {
	.alloc = adopt,
	.free = pp_mapped_free,
	.locate = pp_mapped_locate,
	.store = pp_mapped_store,
	.load = pp_mapped_load,
	.is_given = true,
	.has_one_buffer = true,
};

static void close_device(struct pp_workspace *workspace)
{
	struct pp_given *given = workspace->given;

	if (!given || !given->is_open)
		return;
	pp_vfio_close(&given->vfio);
	given->is_open = false;
}

static int open_device(struct pp_workspace *workspace)
{
	struct pp_given *given = workspace->given;
	int err = given->is_open ? 0 : pp_vfio_open(&given->vfio, given->device.address.text);

	given->is_open = true;
	if (err)
		close_device(workspace);
	return err;
}

/* A card's memory may need its driver to start it, which would look like a fault of the route. */
static int check_that_it_is_memory(struct pp_export *exported)
{
	const uint64_t written = 0x5aa5c33c0ff06996;
	uint64_t read = 0;

	if (!pp_cpu_write(-1, exported->bytes, &written, sizeof(written)) &&
	    !pp_cpu_read(-1, &read, exported->bytes, sizeof(read)) && read == written)
		return 0;
	pp_export_destroy(exported);
	return pp_fail(-EOPNOTSUPP, "the BAR of %s does not keep what the CPU writes to it",
		       exported->gpu.text);
}

static int export_ranges(struct pp_buffer *buffer)
{
	struct pp_export exported = { buffer->size, buffer->source->flags };
	struct pp_given *given = buffer->workspace->given;
	int err = open_device(buffer->workspace);

	err = err ?: pp_export_vfio(&exported, &given->vfio, given->used);
	err = err ?: check_that_it_is_memory(&exported);
	err = err ?: pp_mapped_take(buffer, &exported);
	if (err)
		return err;
	given->used += exported.length;
	given->buffers++;
	return 0;
}

static void release_ranges(struct pp_buffer *buffer)
{
	struct pp_given *given = buffer->workspace->given;

	pp_mapped_free(buffer);
	if (!--given->buffers)
		given->used = 0;
}

const struct pp_source_ops pp_vfio_ops = {
	.alloc = export_ranges,
	.free = release_ranges,
	.locate = pp_mapped_locate,
	.store = pp_mapped_store,
	.load = pp_mapped_load,
	.finish = close_device,
	.sizes = pp_brief_sizes,
	.is_given = true,
};
