/* SPDX-License-Identifier: GPL-2.0 */
/* A GPU in ordinary memory: a source, and an exporter with the lab's faults. */
#ifndef FAKE_GPU_H
#define FAKE_GPU_H

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../kmod/lab/simfault/kinds.h"
#include "base/dmabuf.h"
#include "harness/sources/source.h"

#define FAKE_POOL (4 * MIB)
#define FAKE_LARGEST_POOLED MIB
/* Stands for 4 GiB, which would take too long to fill. */
#define FAKE_WRAP MIB
#define FAKE_DISTANCE (3 * PP_PAGE)

/* checkpatch: MACRO_ARG_UNUSED,COMPLEX_MACRO, since this picks one column of a table. */
#define FAKE_FAULT(id, name) FAULT_##id,
enum fake_fault {
	SIMFAULT_KINDS(FAKE_FAULT)
};

/* As in the lab, a fault strikes one range of every dma-buf in VRAM that is long enough. */
static struct {
	enum fake_fault kind;
	uint64_t offset, size;
	bool forget_pool_offset;
	bool no_pools;
	bool pools_fill_downwards;
	uint64_t free_vram; /* for a movable buffer; 0 for plenty */
	int alloc_error;
	int peer_error; /* of each transfer, once this many have worked: */
	unsigned int good_transfers;
} fault = { FAULT_NONE, 0x21000, PP_PAGE };

struct fake_dmabuf {
	int fd;
	uint64_t inode, size, used;
	uint8_t *memory;
	uint8_t *cache; /* what the GPU last wrote */
	bool device, pool, movable, evicted, compressed;
	unsigned int users, pins;
	uint64_t moves, announced_moves;
};

static struct fake_dmabuf fake_dmabufs[8];

/* These replace the library's, so that a memfd passes for a dma-buf. */
uint64_t pp_dmabuf_identify(int fd, uint64_t *size)
{
	struct stat status;

	if (fstat(fd, &status))
		return 0;
	*size = status.st_size;
	return status.st_ino;
}

uint64_t pp_dmabuf_inode(int fd)
{
	return pp_dmabuf_identify(fd, &(uint64_t){ 0 });
}

int pp_dmabuf_size(int fd, uint64_t *size)
{
	return pp_dmabuf_identify(fd, size) ? 0 : -EBADF;
}

struct pp_text pp_dmabuf_exporter(int fd)
{
	return (struct pp_text){ "drm" };
}

static bool fake_has(const struct fake_dmabuf *dmabuf, enum fake_fault kind)
{
	return fault.kind == kind && dmabuf->device;
}

static bool fake_strikes(const struct fake_dmabuf *dmabuf, enum fake_fault kind, uint64_t offset)
{
	return fake_has(dmabuf, kind) && offset - fault.offset < fault.size;
}

/* Which byte of the memory the exporter's table leads @offset to. */
static uint64_t fake_leads_to(const struct fake_dmabuf *dmabuf, uint64_t offset)
{
	if (fake_strikes(dmabuf, FAULT_TABLE_OVERLAP, offset) ||
	    fake_strikes(dmabuf, FAULT_PAGES_MISPLACED, offset))
		return offset - FAKE_DISTANCE;
	if (fake_strikes(dmabuf, FAULT_PAGES_MISPLACED, offset + FAKE_DISTANCE) &&
	    fault.offset < dmabuf->size)
		return offset + FAKE_DISTANCE;
	return fake_has(dmabuf, FAULT_WRAP_AT_4G) ? offset % FAKE_WRAP : offset;
}

static enum peerprobe_place fake_place(const struct fake_dmabuf *dmabuf, uint64_t offset)
{
	if (fake_strikes(dmabuf, FAULT_SEGMENT_UNMAPPED, offset))
		return PEERPROBE_PLACE_UNMAPPED;
	if (fake_strikes(dmabuf, FAULT_OUTSIDE_BAR, offset))
		return PEERPROBE_PLACE_OTHER;
	if (!dmabuf->device || dmabuf->evicted || fake_has(dmabuf, FAULT_SYSTEM_MEMORY_FALLBACK))
		return PEERPROBE_PLACE_RAM;
	return PEERPROBE_PLACE_VRAM;
}

static inline uint64_t fake_table_end(const struct fake_dmabuf *dmabuf)
{
	return pp_min(dmabuf->size,
		      fake_has(dmabuf, FAULT_TABLE_SHORT) ? fault.offset : UINT64_MAX);
}

static void fake_move(struct fake_dmabuf *dmabuf, bool evicted)
{
	dmabuf->evicted = evicted;
	dmabuf->moves++;
	dmabuf->announced_moves += !fake_has(dmabuf, FAULT_MOVE_NOT_NOTIFIED);
}

/* As xe, only a buffer that may also lie in system memory can be had without peer access. */
static int fake_attach(struct fake_dmabuf *dmabuf, enum peerprobe_attach attach)
{
	bool evict = attach == PEERPROBE_ATTACH_STATIC;

	if (fake_has(dmabuf, FAULT_PEER_UNREACHABLE) ||
	    (evict && dmabuf->device && !dmabuf->movable))
		return -EOPNOTSUPP;
	if (dmabuf->movable && dmabuf->evicted != evict) {
		if (dmabuf->pins && !fake_has(dmabuf, FAULT_MOVED_WHILE_PINNED))
			return -EINVAL;
		fake_move(dmabuf, evict);
	}
	dmabuf->pins += attach != PEERPROBE_ATTACH_DYNAMIC;
	return 0;
}

static void fake_create(struct fake_dmabuf *dmabuf)
{
	dmabuf->fd = memfd_create("fake-dmabuf", MFD_CLOEXEC);
	if (ftruncate(dmabuf->fd, (off_t)dmabuf->size))
		abort();
	dmabuf->inode = pp_dmabuf_inode(dmabuf->fd);
	dmabuf->memory = mmap(NULL, dmabuf->size, PROT_READ | PROT_WRITE, MAP_SHARED, dmabuf->fd,
			      0);
	dmabuf->cache = calloc(1, dmabuf->size);
}

/* As in Intel's runtime, the second of two that fill a pool from its end lies at offset 0. */
static uint64_t fake_pool_size(const struct pp_buffer *buffer)
{
	return fault.pools_fill_downwards ? 2 * buffer->size : FAKE_POOL;
}

static int fake_alloc(struct pp_buffer *buffer)
{
	const struct pp_source *source = buffer->source;
	struct fake_dmabuf *dmabuf = fake_dmabufs, wanted = {
		.device = source->type == PEERPROBE_MEMORY_DEVICE,
		.pool = !strcmp(source->style, "pooled") && buffer->size <= FAKE_LARGEST_POOLED &&
			!fault.no_pools,
		.movable = source->ops->movable,
		.compressed = !strcmp(source->style, "pooled"),
	};

	if (fault.alloc_error)
		return pp_fail(fault.alloc_error, "the fake GPU refuses");
	while (dmabuf->users && !(dmabuf->pool && wanted.pool && dmabuf->used < dmabuf->size))
		dmabuf++;
	if (!dmabuf->users) {
		*dmabuf = wanted;
		dmabuf->size = wanted.pool ? fake_pool_size(buffer) :
					     pp_round_up(buffer->size, 64 * KIB);
		fake_create(dmabuf);
	}
	buffer->state = dmabuf;
	buffer->pointer = dmabuf->memory + dmabuf->used;
	dmabuf->used += buffer->size;
	if (dmabuf->pool && fault.pools_fill_downwards)
		buffer->pointer = dmabuf->memory + dmabuf->size - dmabuf->used;
	dmabuf->users++;
	return 0;
}

static void fake_free(struct pp_buffer *buffer)
{
	struct fake_dmabuf *dmabuf = buffer->state;

	if (--dmabuf->users)
		return;
	munmap(dmabuf->memory, dmabuf->size);
	free(dmabuf->cache);
	close(dmabuf->fd);
}

static uint64_t fake_offset(const struct pp_buffer *buffer, uint64_t position)
{
	return buffer->pointer - ((struct fake_dmabuf *)buffer->state)->memory + position;
}

static int fake_locate(struct pp_buffer *buffer, uint64_t position,
		       struct peerprobe_location *location)
{
	struct fake_dmabuf *dmabuf = buffer->state;

	dmabuf->compressed &= !fake_has(dmabuf, FAULT_EXPORT_COMPRESSED);
	*location = (struct peerprobe_location){
		.fd = buffer->source->type == PEERPROBE_MEMORY_SHARED ? -1 : dup(dmabuf->fd),
		.why_no_fd = "it is shared",
		.offset = fault.forget_pool_offset ? position : fake_offset(buffer, position),
		.covered = buffer->size - position,
		.dmabuf_size = dmabuf->size,
	};
	return 0;
}

static int fake_store(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	uint64_t start = fake_offset(buffer, piece.offset);
	uint64_t end = pp_min(start + piece.length, fault.offset + fault.size);
	const uint8_t *data = piece.data;
	struct fake_dmabuf *dmabuf = buffer->state;

	memcpy(dmabuf->memory + start, data, piece.length);
	for (uint64_t at = pp_max(start, fault.offset); at < end; at++) {
		if (fake_has(dmabuf, FAULT_DATA_STALE))
			dmabuf->memory[at] = dmabuf->cache[at];
		if (fake_has(dmabuf, FAULT_DATA_CORRUPT))
			dmabuf->memory[at] ^= 0x10;
		dmabuf->cache[at] = data[at - start];
	}
	return 0;
}

static int fake_load(struct pp_buffer *buffer, struct peerprobe_piece piece)
{
	uint64_t start = fake_offset(buffer, piece.offset);
	uint64_t end = pp_min(start + piece.length, fault.offset + fault.size);
	const struct fake_dmabuf *dmabuf = buffer->state;
	uint8_t *data = piece.data;

	memcpy(data, dmabuf->memory + start, piece.length);
	for (uint64_t at = pp_max(start, fault.offset); at < end; at++)
		if (fake_has(dmabuf, FAULT_WRITE_LOST) || fake_has(dmabuf, FAULT_DATA_STALE) ||
		    fake_has(dmabuf, FAULT_DATA_CORRUPT))
			data[at - start] = dmabuf->cache[at];
	return 0;
}

static int fake_fill(struct pp_buffer *buffer, uint8_t value)
{
	const struct fake_dmabuf *dmabuf = buffer->state;

	if (dmabuf->compressed && (fake_has(dmabuf, FAULT_MEMORY_COMPRESSED) ||
				   fake_has(dmabuf, FAULT_EXPORT_COMPRESSED)))
		return 0;
	memset(buffer->workspace->scratch, value, pp_min(buffer->size, PP_SCRATCH_SIZE));
	for (uint64_t done = 0; done < buffer->size; done += PP_SCRATCH_SIZE)
		fake_store(buffer, (struct peerprobe_piece){
					   done, buffer->workspace->scratch,
					   pp_min(buffer->size - done, PP_SCRATCH_SIZE) });
	return 0;
}

static int fake_export_only(struct pp_buffer *buffer, int *fd)
{
	*fd = dup(((struct fake_dmabuf *)buffer->state)->fd);
	return 0;
}

static int fake_check_room(const struct pp_buffer *buffer)
{
	return fault.free_vram && fault.free_vram < buffer->size ? pp_fail(-ENOMEM, "it is full") :
								   0;
}

static uint8_t fake_scratch[3][PP_SCRATCH_SIZE];
static struct pp_workspace fake_workspace = { .scratch = *fake_scratch, .lanes = 3 };

/* @real under its own name and with its own cases, on the fake GPU. Valid until the next call. */
static const struct pp_source *fake_source(const struct pp_source *real)
{
	static struct pp_source_ops ops;
	static struct pp_source source;

	ops = (struct pp_source_ops){
		.alloc = fake_alloc,
		.free = fake_free,
		.locate = fake_locate,
		.store = fake_store,
		.load = fake_load,
		.fill = real->ops->fill ? fake_fill : NULL,
		.export_only = real->ops->export_only ? fake_export_only : NULL,
		.check_room = real->ops->check_room ? fake_check_room : NULL,
		.sizes = real->ops->sizes,
		.needs_gpu = real->ops->needs_gpu,
		.movable = real->ops->movable,
	};
	source = *real;
	source.ops = &ops;
	return &source;
}

#endif
