/* SPDX-License-Identifier: GPL-2.0 */
/* vgem is in every stock kernel, and lets user space put fences on its dma-bufs. */
#ifndef SELFTESTS_VGEM_H
#define SELFTESTS_VGEM_H

#include <stdbool.h>
#include <stddef.h>

struct vgem_object {
	int device;
	unsigned int handle;
	void *bytes;
};

/* All return a negative errno on failure. The caller closes @object->device. */
int vgem_create(struct vgem_object *object, size_t size);
/* Returns a dma-buf fd. */
int vgem_export(const struct vgem_object *object, bool writable);
/* Returns a fence, which vgem signals by itself after 10 s. */
int vgem_attach_fence(const struct vgem_object *object, bool write);
int vgem_signal_fence(const struct vgem_object *object, int fence);

#endif
