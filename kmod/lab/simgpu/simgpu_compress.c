// SPDX-License-Identifier: GPL-2.0
/*
 * Compression, as far as a peer can tell. A fill of a compressed object is only noted, as a real
 * GPU notes it in its control surface, and reaches VRAM when the blitter next copies from or to the
 * object. All of this runs under the object's reservation.
 */

#include "simgpu_bo.h"

/* The entries of Xe2's page attribute table that compress. */
#define COMPRESSING_PATS (GENMASK(12, 9) | GENMASK(15, 14) | BIT(21) | BIT(25) | BIT(29))

struct noted_fill {
	struct list_head link;
	u64 start;
	u64 end;
	u8 byte;
};

/* Writes out what has been noted. */
void simgpu_compress_resolve(struct simgpu_bo *bo)
{
	struct noted_fill *fill;
	u64 offset, len;

	list_for_each_entry(fill, &bo->noted_fills, link) {
		for (offset = fill->start; offset < fill->end; offset += len) {
			void *vram;

			len = fill->end - offset;
			vram = simgpu_store_address(&bo->store, offset, &len);
			memset(vram, fill->byte, len);
		}
		cond_resched();
	}
	simgpu_compress_forget(bo);
}

void simgpu_compress_forget(struct simgpu_bo *bo)
{
	struct noted_fill *fill, *next;

	list_for_each_entry_safe(fill, next, &bo->noted_fills, link)
		kfree(fill);
	INIT_LIST_HEAD(&bo->noted_fills);
}

/* The runtime chooses compression each time that it binds an object. */
void simgpu_compress_bind(struct simgpu_bo *bo, const struct drm_xe_vm_bind_op *op)
{
	bo->compressed = op->pat_index < 32 && BIT(op->pat_index) & COMPRESSING_PATS;
	if (op->flags & SIMGPU_BIND_DECOMPRESS) {
		simgpu_compress_resolve(bo);
		bo->compressed = false;
	}
}

/* False if the fill is to be carried out. */
bool simgpu_compress_fill(struct simgpu_bo *bo, u64 offset, u64 len, u8 byte)
{
	struct noted_fill *fill;

	if (!bo->compressed || !(simfault_strikes(SIMFAULT_MEMORY_COMPRESSED) ||
				 simfault_strikes(SIMFAULT_EXPORT_COMPRESSED)))
		return false;

	fill = kzalloc(sizeof(*fill), GFP_KERNEL | __GFP_NOFAIL);
	*fill = (struct noted_fill){ .start = offset, .end = offset + len, .byte = byte };
	list_add_tail(&fill->link, &bo->noted_fills);
	return true;
}
