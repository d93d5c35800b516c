/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PP_IMPORT_H
#define PP_IMPORT_H

#include <linux/dma-buf.h>
#include <linux/dma-resv.h>

#include "peer.h"
#include "table.h"

/**
 * struct pp_import - one attachment to a dma-buf
 * @user: The attachment, as the peer knows it.
 * @ref: Held by the session, by requests and by a quarantined transfer.
 * @peer: On whose behalf it is attached.
 * @gpu: Whose VRAM transfers may touch, or NULL.
 * @ops: The attachment's, and the way back from it to the import.
 * @dmabuf: The buffer. Its reservation protects all that follows.
 * @timeout: For fences and the engine, in jiffies.
 * @attachment: NULL once detached.
 * @sgt: The mapping, or NULL.
 * @table: @sgt, resolved.
 * @generation: Counts mappings.
 * @read_generation: The last mapping through which a read succeeded.
 * @map_ns: How long the exporter took over the last mapping.
 * @interruptions: How many transfers in a row a signal has stopped.
 * @pinned: We hold a pin.
 * @invalid: The exporter took the mapping back, but it is in quarantine.
 * @quarantined: An engine may still be using the mapping.
 */
struct pp_import {
	struct pp_peer_user user;
	struct kref ref;
	struct pp_peer *peer;
	struct pci_dev *gpu;
	struct dma_buf_attach_ops ops;
	struct dma_buf *dmabuf;
	unsigned long timeout;

	struct dma_buf_attachment *attachment;
	struct sg_table *sgt;
	struct pp_table table;
	u64 generation;
	u64 read_generation;
	u64 map_ns;
	unsigned int interruptions;
	bool pinned;
	bool invalid;
	bool quarantined;
};

struct pp_import *pp_import_create(struct pp_peer *peer, struct peerprobe_ioc_import *request);
struct pp_import *pp_import_get(struct pp_import *import);
void pp_import_put(struct pp_import *import);

int pp_import_audit_unmap(struct pp_import *import, struct peerprobe_ioc_release *result);
int pp_import_lock_mapped(struct pp_import *import, u64 generation, u32 *stage);
int pp_import_wait(struct pp_import *import, enum dma_resv_usage usage, bool interruptible,
		   u32 *stage);
void pp_import_end_quarantine(struct pp_import *import);

static inline void pp_import_unlock(struct pp_import *import)
{
	dma_resv_unlock(import->dmabuf->resv);
}

/* The dma-buf core leaves this check to importers. */
static inline bool pp_import_is_writable(struct pp_import *import)
{
	return import->dmabuf->file->f_mode & FMODE_WRITE;
}

#endif
