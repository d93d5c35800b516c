/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIMGPU_BO_H
#define SIMGPU_BO_H

#include <drm/drm_gem.h>

#include "simgpu_drv.h"

/**
 * struct simgpu_bo - a buffer object
 * @base: base class
 * @link: in &simgpu_device.objects
 * @placement: mask of the regions it may lie in; 0 if imported
 * @private_to: serial number of the only VM that may bind it, or 0
 * @store: its memory; empty while an imported object is not mapped
 * @region: where @store lies, unless imported
 * @pin_count: importers that hold it in place
 * @exported: its dma-buf. Unlike &drm_gem_object.dma_buf this holds no
 *	reference and outlives the last handle, as attachments do.
 * @import_table: the exporter's mapping that @store was made from
 * @cache: between the blitter and @store, while a fault calls for one
 * @compressed: it is bound with a page attribute that compresses
 * @noted_fills: fills of a compressed object that have not reached @store
 * @abandoned: stores that a faulty move has left importers pointing at
 *
 * The reservation lock protects @store and all that follows it.
 */
struct simgpu_bo {
	struct drm_gem_object base;
	struct list_head link;
	u32 placement;
	u64 private_to;
	struct simgpu_store store;
	unsigned int region;
	unsigned int pin_count;
	struct dma_buf *exported;
	struct sg_table *import_table;
	struct simgpu_cache *cache;
	bool compressed;
	struct list_head noted_fills;
	struct list_head abandoned;
};

static inline struct simgpu_bo *to_simgpu_bo(struct drm_gem_object *obj)
{
	return container_of(obj, struct simgpu_bo, base);
}

static inline bool simgpu_bo_allows_system(const struct simgpu_bo *bo)
{
	return bo->placement & BIT(SIMGPU_REGION_SYSTEM);
}

static inline bool simgpu_bo_is_held(const struct simgpu_bo *bo)
{
	return bo->pin_count && !simfault_is(SIMFAULT_MOVED_WHILE_PINNED);
}

struct simgpu_bo *simgpu_bo_alloc(struct drm_device *drm, u64 size, struct dma_resv *resv);
int simgpu_bo_populate(struct simgpu_bo *bo);
int simgpu_bo_validate(struct simgpu_bo *bo);
int simgpu_bo_move_to_system(struct simgpu_bo *bo);
int simgpu_bo_evict(struct simgpu_bo *bo);
void simgpu_bo_revoke_all(struct simgpu_device *gpu);
int simgpu_bo_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

extern const struct vm_operations_struct simgpu_mmap_ops;
int simgpu_mmap(struct drm_gem_object *obj, struct vm_area_struct *vma);
int simgpu_mmap_dmabuf(struct dma_buf *dmabuf, struct vm_area_struct *vma);
void simgpu_mmap_zap(struct simgpu_bo *bo);
int simgpu_mmap_offset_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

bool simgpu_acts_as_an_i915(void);
struct drm_gem_object *simgpu_exported_object(struct dma_buf *dmabuf);
struct dma_buf *simgpu_export(struct drm_gem_object *obj, int flags);

bool simgpu_range_holds(u64 start, u64 end, u64 offset, u64 *len);
struct sg_table *simgpu_table_map(struct simgpu_bo *bo, struct device *dev,
				  enum dma_data_direction dir);
void simgpu_table_unmap(struct sg_table *base, struct device *dev, enum dma_data_direction dir);

int simgpu_cache_update(struct simgpu_bo *bo);
void simgpu_cache_flush(struct simgpu_bo *bo);
u8 *simgpu_cache_find(struct simgpu_bo *bo, u64 offset, u64 *len);
void simgpu_cache_before_write(struct simgpu_bo *bo, const u8 *cached, u8 *vram, u64 len);
void simgpu_cache_after_write(struct simgpu_bo *bo, const u8 *cached, u8 *vram, u64 len);

/* DRM_XE_VM_BIND_FLAG_DECOMPRESS, which the headers of older kernels lack. */
#define SIMGPU_BIND_DECOMPRESS BIT(7)

void simgpu_compress_bind(struct simgpu_bo *bo, const struct drm_xe_vm_bind_op *op);
bool simgpu_compress_fill(struct simgpu_bo *bo, u64 offset, u64 len, u8 byte);
void simgpu_compress_resolve(struct simgpu_bo *bo);
void simgpu_compress_forget(struct simgpu_bo *bo);

struct drm_gem_object *simgpu_import(struct drm_device *drm, struct dma_buf *dmabuf);
int simgpu_import_map(struct simgpu_bo *bo);
void simgpu_import_unmap(struct simgpu_bo *bo);

void simgpu_show_fdinfo(struct drm_printer *printer, struct drm_file *file);

#endif
