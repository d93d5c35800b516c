// SPDX-License-Identifier: GPL-2.0
/*
 * The dma-buf exporter. This is what peerprobe is tested against, so it keeps,
 * migrates and refuses exactly when xe does in Linux 7.2. On a kernel without
 * CONFIG_PCI_P2PDMA or move notification, that means never handing out VRAM.
 * A parameter gives it the habits of other exporters instead.
 */

#include <linux/delay.h>
#include <linux/dma-buf.h>
#include <linux/module.h>
#include <linux/pci-p2pdma.h>
#include <linux/pci.h>

#include <drm/drm_drv.h>
#include <drm/drm_prime.h>
#include <drm/drm_print.h>

#include "simgpu_bo.h"

#define CLEAR_MS 20

static char exporter[16] = "xe";
module_param_string(exporter, exporter, sizeof(exporter), 0644);
MODULE_PARM_DESC(exporter, "Whose habits to have: xe (default), i915, intel-i915 or vfio-pci");

static bool acts_as(const char *name)
{
	return sysfs_streq(exporter, name);
}

static struct simgpu_bo *dmabuf_to_bo(struct dma_buf *dmabuf)
{
	return to_simgpu_bo(dmabuf->priv);
}

/* Both i915s decide here where the buffer lies, and neither clears peer2peer. */
static int attach_as_i915(struct simgpu_bo *bo, struct dma_buf_attachment *attach, bool routed)
{
	int err;

	if (acts_as("intel-i915") && attach->importer_priv) {
		drm_err(bo->base.dev, "Intel's i915 would read importer_priv as its own object\n");
		return -EFAULT;
	}
	if (acts_as("intel-i915") && routed)
		return 0;
	dma_resv_lock(bo->base.resv, NULL);
	err = simgpu_bo_move_to_system(bo);
	dma_resv_unlock(bo->base.resv);
	return err ? -EOPNOTSUPP : 0;
}

bool simgpu_acts_as_an_i915(void)
{
	return acts_as("i915") || acts_as("intel-i915");
}

static int simgpu_dmabuf_attach(struct dma_buf *dmabuf, struct dma_buf_attachment *attach)
{
	struct simgpu_bo *bo = dmabuf_to_bo(dmabuf);
	struct pci_dev *pdev = to_pci_dev(bo->base.dev->dev);
	bool routed;
	int idx;

	if (!drm_dev_enter(bo->base.dev, &idx))
		return -ENODEV;
	routed = pci_p2pdma_distance(pdev, attach->dev, false) >= 0;
	drm_dev_exit(idx);

	if (simgpu_acts_as_an_i915())
		return attach_as_i915(bo, attach, routed);
	if (acts_as("vfio-pci") &&
	    (!attach->importer_ops || !attach->importer_ops->invalidate_mappings))
		return -EOPNOTSUPP;

	attach->peer2peer = attach->peer2peer && routed;
	if (attach->peer2peer && simfault_strikes(SIMFAULT_PEER_UNREACHABLE))
		attach->peer2peer = false;

	if (attach->peer2peer || simgpu_bo_allows_system(bo))
		return 0;
	return -EOPNOTSUPP;
}

static bool all_importers_are_peers(struct dma_buf *dmabuf)
{
	struct dma_buf_attachment *attach;

	list_for_each_entry(attach, &dmabuf->attachments, node)
		if (!attach->peer2peer)
			return false;
	return true;
}

static int place(struct simgpu_bo *bo, bool for_peer)
{
	if (simgpu_acts_as_an_i915())
		return simgpu_bo_populate(bo);
	if (!for_peer)
		return simgpu_bo_move_to_system(bo);
	if (bo->placement != BIT(SIMGPU_REGION_SYSTEM) && !bo->pin_count &&
	    simfault_strikes(SIMFAULT_SYSTEM_MEMORY_FALLBACK))
		return simgpu_bo_evict(bo);
	return simgpu_bo_validate(bo);
}

static int simgpu_dmabuf_pin(struct dma_buf_attachment *attach)
{
	struct simgpu_bo *bo = dmabuf_to_bo(attach->dmabuf);
	/* A pin in VRAM would lock out any importer that cannot reach it. */
	int err = place(bo, DMA_BUF_NOTIFIES_MOVES && all_importers_are_peers(attach->dmabuf));

	if (!err)
		bo->pin_count++;
	return err;
}

static void simgpu_dmabuf_unpin(struct dma_buf_attachment *attach)
{
	dmabuf_to_bo(attach->dmabuf)->pin_count--;
}

static struct sg_table *simgpu_dmabuf_map(struct dma_buf_attachment *attach,
					  enum dma_data_direction dir)
{
	struct simgpu_bo *bo = dmabuf_to_bo(attach->dmabuf);
	int err;

	/* It waits for a clear, and then takes the error of that wait for a table. */
	if (acts_as("intel-i915") && msleep_interruptible(CLEAR_MS)) {
		drm_err(bo->base.dev, "Intel's i915 would oops on this signal\n");
		return ERR_PTR(-EFAULT);
	}

	/* xe maps a pinned object where it lies, even for a late non-peer. */
	err = place(bo, attach->peer2peer || simgpu_bo_is_held(bo));
	return err ? ERR_PTR(err) : simgpu_table_map(bo, attach->dev, dir);
}

static void simgpu_dmabuf_unmap(struct dma_buf_attachment *attach, struct sg_table *table,
				enum dma_data_direction dir)
{
	simgpu_table_unmap(table, attach->dev, dir);
}

static int simgpu_dmabuf_begin_cpu_access(struct dma_buf *dmabuf, enum dma_data_direction dir)
{
	if (dir == DMA_TO_DEVICE)
		return 0;

	/* Only a speed-up for reads: an object that must stay is no error. */
	dma_resv_lock(dmabuf->resv, NULL);
	simgpu_bo_move_to_system(dmabuf_to_bo(dmabuf));
	dma_resv_unlock(dmabuf->resv);
	return 0;
}

static void set_exported(struct simgpu_bo *bo, struct dma_buf *dmabuf)
{
	dma_resv_lock(bo->base.resv, NULL);
	bo->exported = dmabuf;
	dma_resv_unlock(bo->base.resv);
}

static void simgpu_dmabuf_release(struct dma_buf *dmabuf)
{
	set_exported(dmabuf_to_bo(dmabuf), NULL);
	drm_gem_dmabuf_release(dmabuf);
}

static const struct dma_buf_ops simgpu_dmabuf_ops = {
	.attach = simgpu_dmabuf_attach,
	.pin = simgpu_dmabuf_pin,
	.unpin = simgpu_dmabuf_unpin,
	.map_dma_buf = simgpu_dmabuf_map,
	.unmap_dma_buf = simgpu_dmabuf_unmap,
	.begin_cpu_access = simgpu_dmabuf_begin_cpu_access,
	.mmap = simgpu_mmap_dmabuf,
	.release = simgpu_dmabuf_release,
};

/* Upstream's i915 has no pin operation. */
static const struct dma_buf_ops unpinnable_ops = {
	.attach = simgpu_dmabuf_attach,
	.map_dma_buf = simgpu_dmabuf_map,
	.unmap_dma_buf = simgpu_dmabuf_unmap,
	.mmap = simgpu_mmap_dmabuf,
	.release = simgpu_dmabuf_release,
};

/* The object behind @dmabuf, or NULL if another driver exported it. */
struct drm_gem_object *simgpu_exported_object(struct dma_buf *dmabuf)
{
	return dmabuf->ops->release == simgpu_dmabuf_release ? dmabuf->priv : NULL;
}

struct dma_buf *simgpu_export(struct drm_gem_object *obj, int flags)
{
	struct dma_buf_export_info info = {
		/* xe's dma-bufs are named by the DRM core. */
		.exp_name = "drm", .owner = THIS_MODULE, .ops = &simgpu_dmabuf_ops,
		.size = obj->size, .flags = flags,	 .resv = obj->resv,
		.priv = obj,
	};
	struct simgpu_bo *bo = to_simgpu_bo(obj);
	struct dma_buf *dmabuf;

	if (bo->private_to)
		return ERR_PTR(-EPERM);
	if (simgpu_acts_as_an_i915())
		info.exp_name = "i915";
	if (acts_as("i915"))
		info.ops = &unpinnable_ops;

	dmabuf = drm_gem_dmabuf_export(obj->dev, &info);
	if (!IS_ERR(dmabuf))
		set_exported(bo, dmabuf);
	return dmabuf;
}
