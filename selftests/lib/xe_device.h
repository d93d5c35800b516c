/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Buffer objects and GPU work through the xe ioctls alone, with no runtime in
 * between. Unless stated, a function returns 0 or a negative errno.
 */
#ifndef XE_DEVICE_H
#define XE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <drm/xe_drm.h>

/* Bits of a placement. */
#define XE_SYSTEM 0x1U
#define XE_VRAM 0x2U
#define XE_VRAM_TILE(tile) (XE_VRAM << (tile))

#define XE_VRAM_PAGE 0x10000UL
#define XE_PCI_NAME_SIZE 16

/* Returns the fd of the @index-th xe render node, or -ENODEV. */
int xe_open(unsigned int index);

/* The device's PCI address, such as 0000:05:00.0. */
int xe_pci_name(int xe, char name[XE_PCI_NAME_SIZE]);

int xe_ioctl(int fd, unsigned long request, void *args);

/* Describes the memory region that one bit of a placement stands for. */
int xe_region(int xe, __u32 placement, struct drm_xe_mem_region *region);

/* An object made with a non-zero @vm is private to it. */
int xe_bo_create(int xe, __u64 size, __u32 placement, __u32 vm, __u32 *handle);
int xe_bo_close(int xe, __u32 handle);
int xe_bo_import(int xe, int dmabuf, __u32 *handle);

/* Returns a read-write dma-buf fd. */
int xe_bo_export(int xe, __u32 handle);

/* Returns a shared read-write mapping, or NULL. */
void *xe_bo_mmap(int xe, __u32 handle, size_t size);

int xe_vm_create(int xe, __u32 *vm);
int xe_vm_bind(int xe, __u32 vm, const struct drm_xe_vm_bind_op *op);

/* A queue on the first tile's copy engine. */
int xe_queue_create(int xe, __u32 vm, __u32 *queue);

/* Returns 1 if @queue has been banned, else 0. */
int xe_queue_banned(int xe, __u32 queue);

/* Submits the batch at @batch, which writes @value to @fence when done: GPU addresses. */
int xe_exec(int xe, __u32 queue, __u64 batch, __u64 fence, __u64 value);
int xe_wait(int xe, __u32 queue, const __u64 *fence, __u64 value, __s64 timeout_ns);

#endif
