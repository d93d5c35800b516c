// SPDX-License-Identifier: GPL-2.0
/*
 * Memory regions on dma-bufs. Each is one of rxe's fast-registration MRs, over kernel mappings of
 * whatever the exporter's table leads to.
 */

#include <linux/cleanup.h>
#include <linux/mutex.h>

#include <rdma/ib_umem.h>

#include "lab/follow.h"
#include "lab/simfault/simfault.h"
#include "simnic.h"

/*
 * rxe turns each address into a page pointer and back. A mapping of a BAR has no such page, so this
 * works only while both steps are plain arithmetic, and rxe never looks at the page.
 */
static_assert(IS_ENABLED(CONFIG_SPARSEMEM_VMEMMAP) && !IS_ENABLED(CONFIG_DEBUG_VIRTUAL));

/* rxe keeps 16 bytes for each page of an MR in one kmalloc(), and the kernel warns beyond this. */
#define MAX_PAGES (SZ_1G / PAGE_SIZE)
/* What fits at any offset within a page. */
#define MAX_LENGTH (SZ_1G - PAGE_SIZE)

/**
 * struct region - what lies behind one MR
 * @link: in the list of regions
 * @mr: rxe's
 * @umem: the pinned import
 * @runs: its mappings in order. Their DMA addresses are kernel addresses, as rxe expects.
 * @count: entries of @runs in use
 * @capacity: entries of @runs allocated
 * @struck: it holds memory that an injected fault makes peers fail on
 */
struct region {
	struct list_head link;
	struct ib_mr *mr;
	struct ib_umem *umem;
	struct scatterlist *runs;
	unsigned int count;
	unsigned int capacity;
	bool struck;
};

static LIST_HEAD(regions);
static DEFINE_MUTEX(regions_lock);
static int (*rxe_dereg_mr)(struct ib_mr *mr, struct ib_udata *udata);
static int (*rxe_query_device)(struct ib_device *ibdev, struct ib_device_attr *attr,
			       struct ib_udata *udata);

static void region_add(struct region *region)
{
	guard(mutex)(&regions_lock);

	list_add(&region->link, &regions);
}

static struct region *region_take(struct ib_mr *mr)
{
	struct region *region;

	guard(mutex)(&regions_lock);

	list_for_each_entry(region, &regions, link) {
		if (region->mr == mr) {
			list_del(&region->link);
			return region;
		}
	}
	return NULL;
}

static void region_free(struct region *region)
{
	for (unsigned int i = 0; i < region->count; i++) {
		memunmap(ib_virt_dma_to_ptr(sg_dma_address(&region->runs[i])));
		cond_resched();
	}
	kvfree(region->runs);
	ib_umem_release(region->umem);
	kfree(region);
}

static int append_run(void *context, const struct lab_run *run)
{
	struct region *region = context;
	struct scatterlist *sg;

	if (region->count == region->capacity) {
		region->capacity = max(2 * region->capacity, 8U);
		sg = kvrealloc(region->runs, array_size(region->capacity, sizeof(*sg)), GFP_KERNEL);
		if (!sg) {
			memunmap(run->cpu);
			return -ENOMEM;
		}
		region->runs = sg;
	}

	for (u64 at = 0; at < run->size; at += PAGE_SIZE)
		region->struck |= simfault_is_target(run->phys + at);

	sg = &region->runs[region->count++];
	*sg = (struct scatterlist){};
	sg_dma_address(sg) = (uintptr_t)run->cpu;
	sg_dma_len(sg) = run->size;
	return 0;
}

/* rxe then ends such requests with an error completion, as a NIC does on a blocked route. */
static int granted(const struct region *region, int access)
{
	if (region->struck && simfault_strikes(SIMFAULT_PEER_READ_FAILED))
		return access & ~IB_ACCESS_REMOTE_READ;
	if (region->struck && simfault_strikes(SIMFAULT_PEER_WRITE_FAILED))
		return access & ~IB_ACCESS_REMOTE_WRITE;
	return access;
}

static int make_mr(struct region *region, struct ib_pd *pd, size_t pages, u64 iova, int access)
{
	/* Not ib_alloc_mr(), which would count and track the MR as uverbs is about to. */
	struct ib_mr *mr = pd->device->ops.alloc_mr(pd, IB_MR_TYPE_MEM_REG, pages);
	int err = -ENOMEM;

	if (IS_ERR(mr))
		return PTR_ERR(mr);

	mr->device = pd->device;
	mr->pd = pd;
	sg_mark_end(&region->runs[region->count - 1]);
	if (ib_map_mr_sg(mr, region->runs, region->count, NULL, PAGE_SIZE) == region->count) {
		/* uverbs has checked that @iova lies as far into its page as the first byte. */
		mr->iova = iova;
		mr->length = region->umem->length;
		err = simnic_fast_mr_validate(pd, mr, granted(region, access));
	}
	if (err)
		rxe_dereg_mr(mr, NULL);
	else
		region->mr = mr;
	return err;
}

static struct ib_mr *simnic_reg_dmabuf(struct ib_pd *pd, u64 offset, u64 length, u64 iova, int fd,
				       int access, struct ib_dmah *dmah,
				       struct uverbs_attr_bundle *attrs)
{
	struct device *function = pd->device->dev.parent;
	struct ib_umem_dmabuf *import;
	struct region *region;
	size_t pages;
	int err;

	if (dmah)
		return ERR_PTR(-EOPNOTSUPP);

	import = ib_umem_dmabuf_get_pinned_with_dma_device(pd->device, function, offset, length, fd,
							   access);
	if (IS_ERR(import))
		return ERR_CAST(import);

	region = kzalloc(sizeof(*region), GFP_KERNEL);
	if (!region) {
		ib_umem_release(&import->umem);
		return ERR_PTR(-ENOMEM);
	}
	region->umem = &import->umem;

	/* The core has trimmed the table to the pages around the range. */
	pages = PFN_UP(offset + length) - PFN_DOWN(offset);
	err = pages > MAX_PAGES ? -EINVAL : 0;
	if (!err)
		err = lab_follow_table(function, &import->umem.sgt_append.sgt, PFN_PHYS(pages),
				       append_run, region);
	if (!err)
		err = make_mr(region, pd, pages, iova, access);
	if (err) {
		region_free(region);
		return ERR_PTR(err);
	}

	region_add(region);
	return region->mr;
}

static int simnic_dereg(struct ib_mr *mr, struct ib_udata *udata)
{
	/* First, since a new MR may get this one's address as soon as rxe has freed it. */
	struct region *region = region_take(mr);
	int err = rxe_dereg_mr(mr, udata);

	if (region && err)
		region_add(region);
	else if (region)
		region_free(region);
	return err;
}

static int simnic_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			       struct ib_udata *udata)
{
	int err = rxe_query_device(ibdev, attr, udata);

	attr->max_mr_size = MAX_LENGTH;
	return err;
}

/* uverbs looks an operation up at each call. @ibdev's parent is the function that imports. */
void simnic_add_dmabuf_ops(struct ib_device *ibdev)
{
	rxe_dereg_mr = ibdev->ops.dereg_mr;
	rxe_query_device = ibdev->ops.query_device;
	ibdev->ops.dereg_mr = simnic_dereg;
	ibdev->ops.query_device = simnic_query_device;
	ibdev->attrs.max_mr_size = MAX_LENGTH;
	ibdev->ops.reg_user_mr_dmabuf = simnic_reg_dmabuf;
}
