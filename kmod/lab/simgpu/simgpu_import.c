// SPDX-License-Identifier: GPL-2.0
/* The dma-buf importer. */

#include <linux/dma-buf.h>

#include <drm/drm_drv.h>

#include "lab/follow.h"
#include "simgpu_bo.h"

static void release_run(const struct simgpu_extent *extent)
{
	memunmap(extent->cpu);
}

static int append_run(void *context, const struct lab_run *run)
{
	struct simgpu_store *store = context;
	struct simgpu_extent extent = {
		.size = run->size,
		.phys = run->phys,
		.cpu = run->cpu,
		.io = run->io,
	};

	store->release = release_run;
	return simgpu_store_append(store, &extent);
}

int simgpu_import_map(struct simgpu_bo *bo)
{
	struct dma_buf_attachment *attach = bo->base.import_attach;
	struct sg_table *table;
	long ret;

	if (bo->import_table)
		return 0;

	table = dma_buf_map_attachment(attach, DMA_BIDIRECTIONAL);
	if (IS_ERR(table))
		return PTR_ERR(table);
	bo->import_table = table;

	ret = dma_resv_wait_timeout(bo->base.resv, DMA_RESV_USAGE_KERNEL, true,
				    MAX_SCHEDULE_TIMEOUT);
	if (ret >= 0)
		ret = lab_follow_table(attach->dev, table, bo->base.size, append_run, &bo->store);
	if (ret)
		simgpu_import_unmap(bo);
	return ret;
}

void simgpu_import_unmap(struct simgpu_bo *bo)
{
	dma_resv_assert_held(bo->base.resv);

	if (!bo->import_table)
		return;

	simgpu_mmap_zap(bo);
	simgpu_store_free(&bo->store);
	dma_buf_unmap_attachment(bo->base.import_attach, bo->import_table, DMA_BIDIRECTIONAL);
	bo->import_table = NULL;
}

/* The engine holds the reservation while it works, so it is idle here. */
static void simgpu_import_invalidate(struct dma_buf_attachment *attach)
{
	simgpu_import_unmap(attach->importer_priv);
}

static const struct dma_buf_attach_ops simgpu_import_ops = {
	.allow_peer2peer = true,
	.invalidate_mappings = simgpu_import_invalidate,
};

static struct drm_gem_object *import_foreign(struct drm_device *drm, struct dma_buf *dmabuf)
{
	struct dma_buf_attachment *attach;
	struct simgpu_bo *bo;
	int err;

	if (!PAGE_ALIGNED(dmabuf->size))
		return ERR_PTR(-EINVAL);

	bo = simgpu_bo_alloc(drm, dmabuf->size, dmabuf->resv);
	if (!bo)
		return ERR_PTR(-ENOMEM);

	err = drm_gem_create_mmap_offset(&bo->base);
	if (err)
		goto put_bo;

	attach = dma_buf_dynamic_attach(dmabuf, drm->dev, &simgpu_import_ops, bo);
	if (IS_ERR(attach)) {
		err = PTR_ERR(attach);
		goto put_bo;
	}

	get_dma_buf(dmabuf);
	bo->base.import_attach = attach;
	return &bo->base;

put_bo:
	drm_gem_object_put(&bo->base);
	return ERR_PTR(err);
}

struct drm_gem_object *simgpu_import(struct drm_device *drm, struct dma_buf *dmabuf)
{
	struct drm_gem_object *obj = simgpu_exported_object(dmabuf);
	int idx;

	if (obj && obj->dev == drm) {
		drm_gem_object_get(obj);
		return obj;
	}

	if (!drm_dev_enter(drm, &idx))
		return ERR_PTR(-ENODEV);
	obj = import_foreign(drm, dmabuf);
	drm_dev_exit(idx);
	return obj;
}
