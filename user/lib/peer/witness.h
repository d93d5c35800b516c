/* SPDX-License-Identifier: MIT */
/* A witness says where the bytes of a dma-buf lie, and whether they have moved. */
#ifndef PP_WITNESS_H
#define PP_WITNESS_H

#include "mover.h"

/* What a peer can still reach after an unmap. No pages are audited if that cannot be seen. */
struct pp_unmap_audit {
	uint64_t pages;
	uint64_t leaked_pages;
	uint64_t leak_offset;
};

/* Errors are as a mover's. All but look() and placement() are optional. */
struct pp_witness {
	const char *name; /* the placement_evidence of reports */
	bool has_table; /* look() fills in the import's table */

	int (*open)(struct peerprobe_peer *peer);
	void (*close)(struct peerprobe_peer *peer);

	/* Before the bind() of a mover that attaches itself, and after any other's. */
	int (*attach)(struct peerprobe_import *import, const struct pp_binding *binding);
	/* See where the buffer is now. If that is elsewhere, change the import's generation. */
	int (*look)(struct peerprobe_import *import);
	/* As the last look() saw it. */
	enum pp_placement (*placement)(const struct peerprobe_import *import, uint64_t offset,
				       uint64_t length);
	/* Before the mover's unbind(). @audit is NULL unless one is wanted. */
	void (*detach)(struct peerprobe_import *import, struct pp_unmap_audit *audit);
};

extern const struct pp_witness pp_table_witness, pp_accounting_witness;

#endif
