// SPDX-License-Identifier: MIT
/*
 * Put and get between two types of memory, which the style names. On their way to the peer the
 * GPU copies the bytes from the first to the second, and on their way back the reverse. If the
 * second has no dma-buf, device memory follows it for the peer to use.
 */
#include <stdlib.h>
#include <string.h>

#include "level_zero.h"

#define PAGEABLE PEERPROBE_MEMORY_UNKNOWN
#define MAX_HOPS 3
/* A partner is as far off this alignment as the size is. */
#define ALIGNMENT 64

/* The last hop is the buffer itself. */
struct chain {
	enum peerprobe_memory types[MAX_HOPS];
	uint8_t *hops[MAX_HOPS];
	size_t partners;
};

static enum peerprobe_memory type_named(const char *text)
{
	static const char *const names[] = {
		[PEERPROBE_MEMORY_HOST] = "host",
		[PEERPROBE_MEMORY_DEVICE] = "device",
		[PEERPROBE_MEMORY_SHARED] = "shared",
	};

	for (size_t type = PEERPROBE_MEMORY_HOST; type < ARRAY_SIZE(names); type++)
		if (!strncmp(text, names[type], strlen(names[type])))
			return type;
	return PAGEABLE;
}

static void release(struct pp_buffer *buffer)
{
	struct chain *chain = buffer->state;

	for (size_t i = 0; i <= chain->partners; i++) {
		if (chain->types[i] == PAGEABLE)
			free(chain->hops[i]);
		else
			peerprobe_free(buffer->gpu, chain->hops[i]);
	}
	free(chain);
}

static int alloc_hop(struct peerprobe_gpu *gpu, enum peerprobe_memory type, size_t size,
		     uint8_t **pointer)
{
	if (type != PAGEABLE)
		return peerprobe_alloc(gpu, type, 0, size, (void **)pointer);
	*pointer = aligned_alloc(ALIGNMENT, pp_round_up(size, ALIGNMENT));
	return *pointer ? 0 : pp_no_memory();
}

static int alloc(struct pp_buffer *buffer)
{
	size_t partner_size = pp_min(buffer->size, PP_SCRATCH_SIZE) + ALIGNMENT;
	const struct pp_source *source = buffer->source;
	struct chain *chain = calloc(1, sizeof(*chain));
	int err = 0;

	if (!chain)
		return pp_no_memory();
	buffer->state = chain;
	chain->types[0] = type_named(source->style);
	chain->types[1] = type_named(source->style + strcspn(source->style, "-") + 1);
	chain->types[2] = source->type;
	chain->partners = chain->types[1] == source->type ? 1 : 2;

	for (size_t i = 0; !err && i <= chain->partners; i++)
		err = alloc_hop(buffer->gpu, chain->types[i],
				i < chain->partners ? partner_size : buffer->size, &chain->hops[i]);
	buffer->pointer = chain->hops[chain->partners];
	if (err)
		release(buffer);
	return err;
}

/* Stop 0 is the scratch, and the last is the buffer. */
static uint8_t *stop(const struct pp_buffer *buffer, size_t index, struct peerprobe_piece piece)
{
	const struct chain *chain = buffer->state;

	if (!index)
		return piece.data;
	if (index > chain->partners)
		return buffer->pointer + piece.offset;
	return chain->hops[index - 1] + index * buffer->size % ALIGNMENT;
}

static int store(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	const struct chain *chain = buffer->state;
	int err = 0;

	for (size_t i = 0; !err && i <= chain->partners; i++)
		err = peerprobe_copy(buffer->gpu, stop(buffer, i + 1, piece),
				     stop(buffer, i, piece), piece.length);
	return err;
}

static int load(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	const struct chain *chain = buffer->state;
	int err = 0;

	for (size_t i = chain->partners + 1; !err && i; i--)
		err = peerprobe_copy(buffer->gpu, stop(buffer, i - 1, piece),
				     stop(buffer, i, piece), piece.length);
	return err;
}

static const uint64_t sizes[] = { 1, 3, 64, 4 * KIB + 1, 64 * KIB, MIB + 1, 0 };

const struct pp_source_ops pp_copy_ops = {
	.alloc = alloc,
	.free = release,
	.locate = pp_level_zero_locate,
	.store = store,
	.load = load,
	.sizes = sizes,
	.needs_gpu = true,
};
