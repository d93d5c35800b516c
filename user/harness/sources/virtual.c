// SPDX-License-Identifier: MIT
/*
 * Reserved addresses with physical objects mapped into them; the flags say how many. The last
 * is mapped at an offset, and with two the buffer lies across their seam.
 */
#include <stdlib.h>

#include "level_zero.h"
#include "level_zero/gpu.h"
#include "level_zero/tiles.h"

#define MAX_PIECES 2

struct reservation {
	uint8_t *base;
	size_t size;
	size_t piece_size;
	ze_physical_mem_handle_t objects[MAX_PIECES];
	unsigned int mapped;
};

/* The driver's page size grows with the size that it is asked about. */
static int round_to_pages(const struct peerprobe_gpu *gpu, size_t *size)
{
	size_t page = 0, before;

	do {
		int err = pp_ze_call(zeVirtualMemQueryPageSize, gpu->context, gpu->device.handle,
				     *size, &page);

		if (err)
			return err;
		before = *size;
		*size = pp_round_up(before, pp_max(page, PP_PAGE));
	} while (*size != before);
	return 0;
}

static int map_piece(const struct peerprobe_gpu *gpu, struct reservation *reservation,
		     size_t offset)
{
	ze_physical_mem_desc_t desc = { ZE_STRUCTURE_TYPE_PHYSICAL_MEM_DESC };
	ze_physical_mem_handle_t *object = &reservation->objects[reservation->mapped];
	uint8_t *at = reservation->base + reservation->mapped * reservation->piece_size;
	int err;

	desc.size = offset + reservation->piece_size;
	err = round_to_pages(gpu, &desc.size);
	err = err   ?:
		      pp_ze_call(zePhysicalMemCreate, gpu->context, gpu->device.handle, &desc,
				 object);
	if (!err)
		err = pp_ze_call(zeVirtualMemMap, gpu->context, at, reservation->piece_size,
				 *object, offset, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
	if (err)
		return err;
	reservation->mapped++;
	return peerprobe_note_mapping(gpu->context, at, offset);
}

static void release(struct pp_buffer *buffer)
{
	ze_context_handle_t context = buffer->gpu->context;
	struct reservation *reservation = buffer->state;

	for (unsigned int i = 0; i < MAX_PIECES && reservation->objects[i]; i++) {
		uint8_t *at = reservation->base + i * reservation->piece_size;

		if (i < reservation->mapped) {
			pp_ze_drop_handles(context, at);
			pp_ze_try(zeVirtualMemUnmap, context, at, reservation->piece_size);
		}
		pp_ze_try(zePhysicalMemDestroy, context, reservation->objects[i]);
	}
	if (reservation->base)
		pp_ze_try(zeVirtualMemFree, context, reservation->base, reservation->size);
	free(reservation);
}

static int alloc(struct pp_buffer *buffer)
{
	struct reservation *reservation = calloc(1, sizeof(*reservation));
	const struct peerprobe_gpu *gpu = buffer->gpu;
	unsigned int pieces = buffer->source->flags;
	int err;

	if (!reservation)
		return pp_no_memory();
	buffer->state = reservation;
	reservation->piece_size = (buffer->size + pieces - 1) / pieces;
	err = round_to_pages(gpu, &reservation->piece_size);
	reservation->size = pieces * reservation->piece_size;
	err = err ?: round_to_pages(gpu, &reservation->size);
	if (!err)
		err = pp_ze_call(zeVirtualMemReserve, gpu->context, NULL, reservation->size,
				 (void **)&reservation->base);
	for (unsigned int i = 1; !err && i <= pieces; i++)
		err = map_piece(gpu, reservation, i == pieces ? reservation->piece_size : 0);
	if (err) {
		release(buffer);
		return err;
	}
	buffer->pointer = reservation->base;
	if (pieces > 1)
		buffer->pointer += reservation->piece_size - buffer->size / 2;
	return 0;
}

const struct pp_source_ops pp_virtual_ops = {
	.alloc = alloc,
	.free = release,
	.locate = pp_level_zero_locate,
	.copy_all = pp_level_zero_copy_all,
	.sizes = pp_brief_sizes,
	.needs_gpu = true,
};
