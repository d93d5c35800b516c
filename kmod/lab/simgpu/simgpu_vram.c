// SPDX-License-Identifier: GPL-2.0
/*
 * The VRAM allocator scatters on purpose. An importer that assumes contiguous
 * or ascending memory must fail on a freshly booted lab as it would on a GPU
 * that has been in use for a week. The same sequence of requests always gives
 * the same layout, which a seed can change.
 */

#include <linux/io.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include <drm/drm_managed.h>

#include "simgpu_store.h"

/* An object's blocks cycle through these sizes and these banks. */
static const u32 block_sizes[] = {
	SZ_64K, SZ_256K, SZ_64K, SZ_128K, SZ_1M, SZ_512K, SZ_2M,
};

static const u8 bank_order[SIMGPU_VRAM_BANKS] = { 2, 0, 3, 1 };

struct simgpu_block {
	struct drm_mm_node node;
	struct simgpu_vram *vram;
};

static void release_block(const struct simgpu_extent *extent)
{
	struct simgpu_block *block = extent->priv;
	struct simgpu_vram *vram = block->vram;

	mutex_lock(&vram->lock);
	drm_mm_remove_node(&block->node);
	WRITE_ONCE(vram->used, vram->used - extent->size);
	mutex_unlock(&vram->lock);
	kfree(block);
}

/* Falls back to the other banks, then to smaller blocks. */
static int place_block(struct simgpu_vram *vram, struct drm_mm_node *node, unsigned int index,
		       u64 size)
{
	unsigned int i, bank;

	guard(mutex)(&vram->lock);

	for (; size >= SIMGPU_VRAM_PAGE; size /= 2) {
		for (i = 0; i < SIMGPU_VRAM_BANKS; i++) {
			bank = bank_order[(index + i) % SIMGPU_VRAM_BANKS];
			if (drm_mm_insert_node(&vram->banks[bank], node, size))
				continue;
			WRITE_ONCE(vram->used, vram->used + size);
			return 0;
		}
	}
	return -ENOMEM;
}

/*
 * The host backs the BAR on first write. Leaving zeros alone lets the guest
 * allocate more VRAM than the host has memory.
 */
static void clear_block(void *cpu, u64 size)
{
	u64 offset;

	for (offset = 0; offset < size; offset += SIMGPU_VRAM_PAGE)
		if (!mem_is_zero(cpu + offset, SIMGPU_VRAM_PAGE))
			memset(cpu + offset, 0, SIMGPU_VRAM_PAGE);
}

static int append_block(struct simgpu_vram *vram, struct simgpu_store *store, u64 remaining)
{
	u32 turn = simfault_layout(READ_ONCE(vram->used) + store->count) ?: store->count;
	u64 size = block_sizes[turn % ARRAY_SIZE(block_sizes)];
	struct simgpu_extent extent = { .io = true };
	struct simgpu_block *block;
	int err;

	block = kzalloc(sizeof(*block), GFP_KERNEL);
	if (!block)
		return -ENOMEM;

	size = min(size, rounddown_pow_of_two(remaining));
	err = place_block(vram, &block->node, turn, size);
	if (err) {
		kfree(block);
		return err;
	}

	block->vram = vram;
	extent.size = block->node.size;
	extent.phys = vram->phys + block->node.start;
	extent.cpu = vram->cpu + block->node.start;
	extent.priv = block;
	clear_block(extent.cpu, extent.size);
	return simgpu_store_append(store, &extent);
}

/* Fills an empty @store with zeroed blocks; @size is in whole VRAM pages. */
int simgpu_vram_alloc(struct simgpu_vram *vram, struct simgpu_store *store, u64 size)
{
	int err = 0;

	if (size > vram->size - READ_ONCE(vram->used))
		return -ENOMEM;

	store->release = release_block;
	while (!err && store->size < size) {
		err = fatal_signal_pending(current) ? -EINTR :
						      append_block(vram, store, size - store->size);
		cond_resched();
	}
	if (err)
		simgpu_store_free(store);
	return err;
}

static void simgpu_vram_fini(struct drm_device *drm, void *data)
{
	struct simgpu_vram *vram = data;
	unsigned int bank;

	for (bank = 0; bank < SIMGPU_VRAM_BANKS; bank++)
		drm_mm_takedown(&vram->banks[bank]);
	memunmap(vram->cpu);
}

int simgpu_vram_init(struct drm_device *drm, struct simgpu_vram *vram, phys_addr_t phys, u64 size)
{
	u64 bank_size = size / SIMGPU_VRAM_BANKS;
	unsigned int bank;
	int err;

	if (!bank_size || !IS_ALIGNED(bank_size, SIMGPU_VRAM_PAGE))
		return -EINVAL;

	err = drmm_mutex_init(drm, &vram->lock);
	if (err)
		return err;

	/*
	 * This BAR is plain memory, so it needs no I/O accessors. The type is
	 * the one that importers will ask for, which PAT requires to match.
	 */
	vram->cpu = memremap(phys, size, MEMREMAP_WC);
	if (!vram->cpu)
		return -ENOMEM;

	vram->phys = phys;
	vram->size = size;
	for (bank = 0; bank < SIMGPU_VRAM_BANKS; bank++)
		drm_mm_init(&vram->banks[bank], bank * bank_size, bank_size);
	return drmm_add_action_or_reset(drm, simgpu_vram_fini, vram);
}
