// SPDX-License-Identifier: GPL-2.0
/* CPU mappings. They are filled on fault, so that they can follow a move. */

#include <linux/dma-resv.h>
#include <linux/mm.h>

#include <drm/drm_prime.h>
#include <drm/drm_vma_manager.h>

#include "simgpu_bo.h"

/* A fault is dear under emulation, so each one maps up to this much. */
#define SIMGPU_FAULT_AHEAD SZ_256K

static vm_fault_t insert_pages(struct vm_fault *vmf, struct simgpu_bo *bo, u64 offset, u64 ahead)
{
	const struct simgpu_extent *extent;
	struct vm_area_struct *vma = vmf->vma;
	pgprot_t prot = vma->vm_page_prot;
	unsigned long pfn, size, i;
	vm_fault_t ret;

	extent = simgpu_store_find(&bo->store, offset);
	offset -= extent->offset;
	pfn = PHYS_PFN(extent->phys + offset);
	size = min3(extent->size - offset, ahead, vma->vm_end - vmf->address);
	if (extent->io)
		prot = pgprot_writecombine(prot);

	ret = vmf_insert_pfn_prot(vma, vmf->address, pfn, prot);
	for (i = 1; ret == VM_FAULT_NOPAGE && i < PHYS_PFN(size); i++)
		if (vmf_insert_pfn_prot(vma, vmf->address + i * PAGE_SIZE, pfn + i, prot) !=
		    VM_FAULT_NOPAGE)
			break;
	return ret;
}

/* Where a faulty mapping leads @offset. Cuts @len down so that the answer holds for all of it. */
static u64 mislead(struct simgpu_bo *bo, u64 offset, u64 *len)
{
	struct simfault fault = simfault_for(bo->base.size);

	if (fault.other == fault.start || !simgpu_store_find(&bo->store, offset)->io ||
	    !simgpu_range_holds(fault.start, fault.end, offset, len))
		return offset;
	simfault_count_hit();
	return offset - fault.start + fault.other;
}

static vm_fault_t map_pages(struct vm_fault *vmf, bool faulty)
{
	struct drm_gem_object *obj = vmf->vma->vm_private_data;
	u64 offset = PFN_PHYS(vmf->pgoff - drm_vma_node_start(&obj->vma_node));
	struct simgpu_bo *bo = to_simgpu_bo(obj);
	u64 ahead = SIMGPU_FAULT_AHEAD;
	vm_fault_t ret;
	int err;

	if (offset >= obj->size)
		return VM_FAULT_SIGBUS;

	dma_resv_lock(obj->resv, NULL);
	err = simgpu_bo_populate(bo);
	if (!err && faulty)
		offset = mislead(bo, offset, &ahead);
	if (!err)
		ret = insert_pages(vmf, bo, offset, ahead);
	else if (err == -ERESTARTSYS || err == -EINTR)
		ret = VM_FAULT_NOPAGE;
	else
		ret = vmf_error(err);
	dma_resv_unlock(obj->resv);
	return ret;
}

static vm_fault_t simgpu_mmap_fault(struct vm_fault *vmf)
{
	return map_pages(vmf, false);
}

static vm_fault_t dmabuf_mmap_fault(struct vm_fault *vmf)
{
	return map_pages(vmf, simfault_is(SIMFAULT_MMAP_DIFFERS));
}

const struct vm_operations_struct simgpu_mmap_ops = {
	.fault = simgpu_mmap_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

static const struct vm_operations_struct dmabuf_mmap_ops = {
	.fault = dmabuf_mmap_fault,
	.open = drm_gem_vm_open,
	.close = drm_gem_vm_close,
};

/* Only a mapping of the dma-buf can be made to differ, since the runtime relies on its own. */
int simgpu_mmap_dmabuf(struct dma_buf *dmabuf, struct vm_area_struct *vma)
{
	int err = drm_gem_dmabuf_mmap(dmabuf, vma);

	if (!err)
		vma->vm_ops = &dmabuf_mmap_ops;
	return err;
}

int simgpu_mmap(struct drm_gem_object *obj, struct vm_area_struct *vma)
{
	if (is_cow_mapping(vma->vm_flags))
		return -EINVAL;

	vm_flags_set(vma, VM_IO | VM_PFNMAP | VM_DONTEXPAND | VM_DONTDUMP);
	return 0;
}

/* Covers mappings of the dma-buf too, which shares the device's inode. */
void simgpu_mmap_zap(struct simgpu_bo *bo)
{
	drm_vma_node_unmap(&bo->base.vma_node, bo->base.dev->anon_inode->i_mapping);
}

int simgpu_mmap_offset_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_xe_gem_mmap_offset *args = data;
	struct drm_gem_object *obj;

	if (args->extensions || args->flags || simgpu_nonzero(args->reserved))
		return -EINVAL;

	obj = drm_gem_object_lookup(file, args->handle);
	if (!obj)
		return -ENOENT;

	args->offset = drm_vma_node_offset_addr(&obj->vma_node);
	drm_gem_object_put(obj);
	return 0;
}
