// SPDX-License-Identifier: GPL-2.0
#include <linux/anon_inodes.h>
#include <linux/dma-mapping.h>
#include <linux/file.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "staging.h"

/* No descriptor crosses a chunk, so this is also the most that an engine is given at once. */
#define MAX_CHUNK_SIZE SZ_2M

struct pp_pages {
	size_t length;
	unsigned int order;
	unsigned int count;
	struct pp_chunk chunks[];
};

static void pages_free(struct pp_pages *pages)
{
	while (pages->count)
		__free_pages(pages->chunks[--pages->count].page, pages->order);
	kvfree(pages);
}

static struct pp_pages *pages_try_alloc(size_t length, unsigned int order, int node)
{
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN | (order ? __GFP_NORETRY : 0);
	unsigned int count = DIV_ROUND_UP(length, PAGE_SIZE << order);
	struct pp_pages *pages;

	pages = kvzalloc(struct_size(pages, chunks, count), GFP_KERNEL_ACCOUNT);
	if (!pages)
		return NULL;
	pages->length = length;
	pages->order = order;

	while (pages->count < count) {
		struct page *page = alloc_pages_node(node, gfp, order);

		if (page)
			pages->chunks[pages->count++].page = page;
		if (!page || fatal_signal_pending(current)) {
			pages_free(pages);
			return NULL;
		}
		cond_resched();
	}
	return pages;
}

/* Large chunks make for few descriptors, but small ones will do. */
static struct pp_pages *pages_alloc(size_t length, int node)
{
	int order = get_order(min_t(size_t, length, MAX_CHUNK_SIZE));
	struct pp_pages *pages = NULL;

	for (; !pages && order >= 0; order--)
		pages = pages_try_alloc(length, order, node);
	return pages;
}

static int pages_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct pp_pages *pages = file->private_data;
	size_t chunk_size = PAGE_SIZE << pages->order;
	size_t length = vma->vm_end - vma->vm_start;

	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff || length > pages->length)
		return -EINVAL;

	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	for (size_t at = 0; at < length; at += chunk_size) {
		int err = remap_pfn_range(vma, vma->vm_start + at,
					  page_to_pfn(pages->chunks[at / chunk_size].page),
					  min(chunk_size, length - at), vma->vm_page_prot);

		if (err)
			return err;
	}
	return 0;
}

static int pages_release(struct inode *inode, struct file *file)
{
	pages_free(file->private_data);
	return 0;
}

static const struct file_operations pages_fops = {
	.owner = THIS_MODULE,
	.mmap = pages_mmap,
	.release = pages_release,
};

static void staging_unmap(struct pp_staging *staging)
{
	while (staging->mapped) {
		dma_unmap_page(staging->peer->dev, staging->chunks[--staging->mapped].dma_address,
			       staging->chunk_size, DMA_BIDIRECTIONAL);
		cond_resched();
	}
}

static int staging_map(struct pp_staging *staging)
{
	struct device *dev = staging->peer->dev;

	while (staging->mapped * staging->chunk_size < staging->length) {
		struct pp_chunk *chunk = &staging->chunks[staging->mapped];

		chunk->dma_address = dma_map_page(dev, chunk->page, 0, staging->chunk_size,
						  DMA_BIDIRECTIONAL);
		if (dma_mapping_error(dev, chunk->dma_address)) {
			staging_unmap(staging);
			return -ENOMEM;
		}
		staging->mapped++;
		cond_resched();
	}
	return 0;
}

static void staging_revoke(struct pp_peer_user *user)
{
	staging_unmap(container_of(user, struct pp_staging, user));
}

static int staging_join_peer(struct pp_staging *staging)
{
	struct pp_peer *peer = staging->peer;
	int err = pp_peer_lock_live(peer);

	if (err)
		return err;
	if (peer->chan_dev)
		err = staging_map(staging);
	if (!err)
		list_add_tail(&staging->user.node, &peer->users);
	mutex_unlock(&peer->lock);
	return err;
}

/**
 * pp_staging_create() - allocate cleared pages, mapped for the peer if it has a channel
 * @peer: The peer.
 * @length: A multiple of the page size.
 *
 * Return: a reference, or an error pointer.
 */
struct pp_staging *pp_staging_create(struct pp_peer *peer, size_t length)
{
	struct pp_staging *staging;
	struct pp_pages *pages;
	int err = -ENOMEM;

	staging = kzalloc(sizeof(*staging), GFP_KERNEL_ACCOUNT);
	if (!staging)
		return ERR_PTR(-ENOMEM);
	pages = pages_alloc(length, dev_to_node(peer->dev));
	if (!pages)
		goto err_free;
	staging->file = anon_inode_getfile("[peerprobe-staging]", &pages_fops, pages, O_RDWR);
	if (IS_ERR(staging->file)) {
		err = PTR_ERR(staging->file);
		pages_free(pages);
		goto err_free;
	}

	kref_init(&staging->ref);
	staging->user.revoke = staging_revoke;
	staging->peer = peer;
	staging->length = length;
	staging->chunk_size = PAGE_SIZE << pages->order;
	staging->chunks = pages->chunks;
	err = staging_join_peer(staging);
	if (err)
		goto err_put_file;
	pp_peer_get(peer);
	return staging;

err_put_file:
	fput(staging->file);
err_free:
	kfree(staging);
	return ERR_PTR(err);
}

struct pp_staging *pp_staging_get(struct pp_staging *staging)
{
	kref_get(&staging->ref);
	return staging;
}

static void staging_release(struct kref *ref)
{
	struct pp_staging *staging = container_of(ref, struct pp_staging, ref);

	pp_peer_remove_user(staging->peer, &staging->user);
	pp_peer_put(staging->peer);
	fput(staging->file);
	kfree(staging);
}

void pp_staging_put(struct pp_staging *staging)
{
	kref_put(&staging->ref, staging_release);
}
