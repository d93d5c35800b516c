// SPDX-License-Identifier: GPL-2.0
/* Lists of extents, and their allocation from system memory. */

#include <linux/bsearch.h>
#include <linux/io.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "simgpu_store.h"

/* The segment size that a PCI device accepts unless its driver raises it. */
#define SIMGPU_SYSTEM_BLOCK SZ_64K

/* Takes over @extent, and releases it on failure. Sets the offset itself. */
int simgpu_store_append(struct simgpu_store *store, const struct simgpu_extent *extent)
{
	if (store->count == store->capacity) {
		unsigned int capacity = max(2 * store->capacity, 8U);
		struct simgpu_extent *grown;

		grown = kvrealloc(store->extents, array_size(capacity, sizeof(*grown)), GFP_KERNEL);
		if (!grown) {
			store->release(extent);
			return -ENOMEM;
		}
		store->extents = grown;
		store->capacity = capacity;
	}

	store->extents[store->count] = *extent;
	store->extents[store->count++].offset = store->size;
	store->size += extent->size;
	return 0;
}

void simgpu_store_free(struct simgpu_store *store)
{
	unsigned int i;

	for (i = 0; i < store->count; i++) {
		store->release(&store->extents[i]);
		cond_resched();
	}
	kvfree(store->extents);
	*store = (struct simgpu_store){};
}

static int compare_offset(const void *key, const void *element)
{
	const struct simgpu_extent *extent = element;
	const u64 *offset = key;

	if (*offset < extent->offset)
		return -1;
	return *offset - extent->offset >= extent->size;
}

/* @offset must lie within the store. */
const struct simgpu_extent *simgpu_store_find(const struct simgpu_store *store, u64 offset)
{
	return bsearch(&offset, store->extents, store->count, sizeof(*store->extents),
		       compare_offset);
}

/* Returns the byte at @offset, and cuts @len down to what is contiguous. */
void *simgpu_store_address(const struct simgpu_store *store, u64 offset, u64 *len)
{
	const struct simgpu_extent *extent = simgpu_store_find(store, offset);

	offset -= extent->offset;
	*len = min(*len, extent->size - offset);
	return extent->cpu + offset;
}

void simgpu_store_copy(const struct simgpu_store *dst, const struct simgpu_store *src)
{
	u64 offset, len;

	for (offset = 0; offset < src->size; offset += len) {
		void *from, *to;

		len = src->size - offset;
		from = simgpu_store_address(src, offset, &len);
		to = simgpu_store_address(dst, offset, &len);
		memcpy(to, from, len);
		cond_resched();
	}
}

static void release_pages_extent(const struct simgpu_extent *extent)
{
	__free_pages(extent->priv, get_order(extent->size));
}

static int append_pages(struct simgpu_store *store, u64 wanted)
{
	const gfp_t gfp = GFP_USER | __GFP_ZERO | __GFP_NOWARN;
	unsigned int order = ilog2(wanted) - PAGE_SHIFT;
	struct simgpu_extent extent = {};
	struct page *page;

	page = order ? alloc_pages(gfp | __GFP_NORETRY, order) : NULL;
	if (!page) {
		order = 0;
		page = alloc_page(gfp | __GFP_RETRY_MAYFAIL);
	}
	if (!page)
		return -ENOMEM;

	extent.size = PAGE_SIZE << order;
	extent.phys = page_to_phys(page);
	extent.cpu = page_address(page);
	extent.priv = page;
	return simgpu_store_append(store, &extent);
}

/* Fills an empty @store with zeroed pages. */
int simgpu_store_alloc_pages(struct simgpu_store *store, u64 size)
{
	int err = 0;

	/* The pages cannot be swapped, so do not let one object take all. */
	if (size >> PAGE_SHIFT > si_mem_available())
		return -ENOMEM;

	store->release = release_pages_extent;
	while (!err && store->size < size) {
		u64 wanted = min(size - store->size, SIMGPU_SYSTEM_BLOCK);

		err = fatal_signal_pending(current) ? -EINTR : append_pages(store, wanted);
		cond_resched();
	}
	if (err)
		simgpu_store_free(store);
	return err;
}
