// SPDX-License-Identifier: MIT
/* Copy a caller's bytes by way of the staging area, as many pieces in a request as fit. */
#include <stdlib.h>
#include <string.h>

#include "import.h"

#define CACHE_LINE 64

struct batch {
	struct peerprobe_import *import;
	bool write;
	size_t count;
	size_t used; /* of the lane */
	/* What the engine copies, and the caller's part of each, which may be narrower. */
	struct peerprobe_range ranges[PEERPROBE_MAX_RANGES];
	struct peerprobe_piece pieces[PEERPROBE_MAX_RANGES];
};

static uint8_t *staged(const struct batch *batch, size_t index)
{
	const struct peerprobe_range *range = &batch->ranges[index];

	return batch->import->peer->staging + range->staging_offset +
	       (batch->pieces[index].offset - range->offset);
}

static int submit(struct batch *batch)
{
	const struct peerprobe_piece *pieces = batch->pieces;
	size_t count = batch->count;
	int err;

	batch->count = 0;
	batch->used = 0;
	if (!count)
		return 0;
	if (batch->write) {
		for (size_t i = 0; i < count; i++)
			memcpy(staged(batch, i), pieces[i].data, pieces[i].length);
		err = pp_import_transfer(batch->import, true, batch->ranges, count);
		return err   ?:
			       pp_import_flush(batch->import, pieces[count - 1].offset +
								      pieces[count - 1].length - 1);
	}
	err = pp_import_gather(batch->import, batch->ranges, count);
	for (size_t i = 0; !err && i < count; i++)
		memcpy(pieces[i].data, staged(batch, i), pieces[i].length);
	return err;
}

static int add(struct batch *batch, struct peerprobe_piece piece)
{
	size_t unit = pp_max(batch->import->peer->limits.alignment, CACHE_LINE);
	/* Both sides are equally aligned, which some engines need and all like. */
	size_t room = (piece.offset % unit + piece.length + unit - 1) / unit * unit;
	struct peerprobe_range range = { piece.offset, piece.offset % unit, piece.length };
	int err = 0;

	if (batch->count == PEERPROBE_MAX_RANGES || batch->used + room > PP_LANE_SIZE)
		err = submit(batch);
	range.staging_offset += batch->used;
	batch->used += room;
	batch->ranges[batch->count] = batch->write ? range : pp_import_widen(batch->import, range);
	batch->pieces[batch->count++] = piece;
	return err;
}

static int check_piece(const struct peerprobe_import *import, const struct peerprobe_piece *piece)
{
	struct pp_region region = import->binding.region;

	if (piece->offset >= region.offset && piece->length <= region.length &&
	    piece->offset - region.offset <= region.length - piece->length)
		return 0;
	if (region.length < import->size)
		return pp_fail(-ERANGE,
			       "%s at offset %#" PRIx64
			       " leave the %s that were registered at %#" PRIx64
			       "; offsets count from the start of the dma-buf",
			       pp_size_text(piece->length).text, piece->offset,
			       pp_size_text(region.length).text, region.offset);
	return pp_fail(-ERANGE, "%s at offset %#" PRIx64 " pass the end of the %s dma-buf; %s",
		       pp_size_text(piece->length).text, piece->offset,
		       pp_size_text(import->size).text, "lower the offset or the length");
}

static int copy(struct peerprobe_import *import, bool write, const struct peerprobe_piece *pieces,
		size_t count)
{
	struct batch *batch = malloc(sizeof(*batch));
	int err = 0;

	if (!batch)
		return pp_no_memory();
	batch->import = import;
	batch->write = write;
	batch->count = 0;
	batch->used = 0;
	for (size_t i = 0; !err && i < count; i++)
		err = check_piece(import, &pieces[i]);
	for (size_t i = 0; !err && i < count; i++) {
		for (size_t done = 0; !err && done < pieces[i].length; done += PP_CHUNK) {
			struct peerprobe_piece part = {
				.offset = pieces[i].offset + done,
				.data = (uint8_t *)pieces[i].data + done,
				.length = pp_min(pieces[i].length - done, PP_CHUNK),
			};

			err = add(batch, part);
		}
	}
	err = err ?: submit(batch);
	free(batch);
	return err;
}

int peerprobe_read_pieces(struct peerprobe_import *import, const struct peerprobe_piece *pieces,
			  size_t count)
{
	return copy(import, false, pieces, count);
}

int peerprobe_write_pieces(struct peerprobe_import *import, const struct peerprobe_piece *pieces,
			   size_t count)
{
	return copy(import, true, pieces, count);
}

int peerprobe_read(struct peerprobe_import *import, uint64_t offset, void *data, size_t length)
{
	return copy(import, false, &(struct peerprobe_piece){ offset, data, length }, 1);
}

int peerprobe_write(struct peerprobe_import *import, uint64_t offset, const void *data,
		    size_t length)
{
	return copy(import, true, &(struct peerprobe_piece){ offset, (void *)data, length }, 1);
}
