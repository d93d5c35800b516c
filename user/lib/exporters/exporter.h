/* SPDX-License-Identifier: MIT */
/* An exporter makes a dma-buf without Level Zero, and maps it for the CPU. */
#ifndef PP_EXPORTER_H
#define PP_EXPORTER_H

#include "base/parse.h"

struct pp_export {
	/* What is wanted. */
	uint64_t size;
	unsigned int variant; /* the exporter's own */
	const char *wanted_gpu; /* a PCI address, or NULL for the first */

	/* What was made. */
	int dmabuf;
	uint8_t *bytes;
	uint64_t length; /* of both; @size rounded up */
	bool needs_sync; /* around CPU access. DMA_BUF_IOCTL_SYNC would make a GPU migrate it */
	struct pp_text gpu; /* if it is a device's memory */
};

/* Where an xe buffer object may lie. */
#define PP_XE_SYSTEM (1U << 0)
#define PP_XE_VRAM (1U << 1)

/* As peerprobe_dmabuf_create(), given the export's size and wanted_gpu. */
int pp_export_create(const char *memory, struct pp_export *exported);
void pp_export_destroy(struct pp_export *exported);

/* Each fails with -EOPNOTSUPP if the machine does not offer this memory. */
int pp_export_dumb(struct pp_export *exported);
int pp_export_heap(struct pp_export *exported, const char *name);
int pp_export_udmabuf(struct pp_export *exported); /* its variant is MFD_* flags */
int pp_export_xe(struct pp_export *exported);

/* Duplicate and map someone else's dma-buf. -EOPNOTSUPP if the CPU cannot write it. */
int pp_export_adopt(struct pp_export *exported, int fd);

#define PP_HEAP_PREFIX "heap/"
#define PP_HEAP_NAME_SIZE 64

/* The @index-th of this machine's heaps. False past the last. */
bool pp_heap_at(size_t index, char name[PP_HEAP_NAME_SIZE]);
/* 0 if it is one of those, or else -EINVAL with a message that lists them. */
int pp_heap_check_name(const char *name);

/* The VRAM that pp_export_xe() uses. */
struct pp_xe_vram {
	uint64_t size;
	uint64_t room; /* that is free, and within the BAR */
};

/* @gpu is as wanted_gpu. */
int pp_xe_vram(const char *gpu, struct pp_xe_vram *vram);
/* -ENOMEM unless it has room for @size. */
int pp_xe_check_room(const char *gpu, uint64_t size);

/* An exporter's last step: map @fd at @offset. If that fails, the dma-buf is closed. */
int pp_export_map(struct pp_export *exported, int fd, uint64_t offset);
/* The same through the dma-buf itself, with -EOPNOTSUPP if its exporter offers no mapping. */
int pp_export_map_dmabuf(struct pp_export *exported);

/* Fail, by errno, for an exporter that would not make @what. */
int pp_export_refused(const char *what);

#endif
