/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PP_STAGING_H
#define PP_STAGING_H

#include "peer.h"

struct pp_chunk {
	struct page *page;
	dma_addr_t dma_address;
};

/**
 * struct pp_staging - pages that both user space and the peer can reach
 * @user: Its DMA mappings, as the peer knows them.
 * @ref: Held by the session and by quarantined transfers.
 * @peer: Whom the pages are mapped for.
 * @file: Owns the pages. User space maps this and not the session's file, so
 *	that a mapping does not keep the session's imports alive.
 * @length: In bytes.
 * @chunk_size: A power of two. Each chunk is contiguous.
 * @chunks: The pages. They belong to @file.
 * @mapped: How many chunks have a DMA mapping.
 */
struct pp_staging {
	struct pp_peer_user user;
	struct kref ref;
	struct pp_peer *peer;
	struct file *file;
	size_t length;
	size_t chunk_size;
	struct pp_chunk *chunks;
	unsigned int mapped;
};

struct pp_staging *pp_staging_create(struct pp_peer *peer, size_t length);
struct pp_staging *pp_staging_get(struct pp_staging *staging);
void pp_staging_put(struct pp_staging *staging);

#endif
