/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMGPU_STORE_H
#define SIMGPU_STORE_H

#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/types.h>

#include <drm/drm_mm.h>

#include "compat/compat.h"
#include "lab/simfault/simfault.h"

#define SIMGPU_VRAM_PAGE SZ_64K
#define SIMGPU_VRAM_BANKS 4

struct drm_device;

/**
 * struct simgpu_extent - a physically contiguous piece of an object
 * @offset: position in the object
 * @size: length in bytes, a multiple of the page size
 * @phys: CPU physical address
 * @cpu: kernel mapping
 * @io: lies in a BAR, and so has no struct page
 * @priv: belongs to the allocator
 */
struct simgpu_extent {
	u64 offset;
	u64 size;
	phys_addr_t phys;
	void *cpu;
	bool io;
	void *priv;
};

/**
 * struct simgpu_store - the memory behind an object, wherever it came from
 * @extents: in object order, without gaps
 * @count: entries of @extents in use
 * @capacity: entries of @extents allocated
 * @size: sum of the extents' sizes
 * @release: gives one extent back to its allocator
 */
struct simgpu_store {
	struct simgpu_extent *extents;
	unsigned int count;
	unsigned int capacity;
	u64 size;
	void (*release)(const struct simgpu_extent *extent);
};

/**
 * struct simgpu_vram - one tile's share of the BAR
 * @phys: CPU physical address
 * @cpu: write-combined mapping of all of it
 * @size: length in bytes
 * @used: bytes allocated
 * @banks: equal parts that an object's blocks are dealt across
 * @lock: protects @used and @banks
 */
struct simgpu_vram {
	phys_addr_t phys;
	void *cpu;
	u64 size;
	u64 used;
	struct drm_mm banks[SIMGPU_VRAM_BANKS];
	struct mutex lock; /* nests inside reservations */
};

int simgpu_store_append(struct simgpu_store *store, const struct simgpu_extent *extent);
void simgpu_store_free(struct simgpu_store *store);
const struct simgpu_extent *simgpu_store_find(const struct simgpu_store *store, u64 offset);
void *simgpu_store_address(const struct simgpu_store *store, u64 offset, u64 *len);
void simgpu_store_copy(const struct simgpu_store *dst, const struct simgpu_store *src);
int simgpu_store_alloc_pages(struct simgpu_store *store, u64 size);

int simgpu_vram_init(struct drm_device *drm, struct simgpu_vram *vram, phys_addr_t phys, u64 size);
int simgpu_vram_alloc(struct simgpu_vram *vram, struct simgpu_store *store, u64 size);

#endif
