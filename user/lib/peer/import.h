/* SPDX-License-Identifier: MIT */
/* One dma-buf as a peer has it. Nothing here judges. */
#ifndef PP_IMPORT_H
#define PP_IMPORT_H

#include "peer.h"
#include "judge/audit.h"

/* The staging area has at least this many bytes on either side of pp_import_window(). */
#define PP_STAGING_GUARD 64

struct peerprobe_import {
	struct peerprobe_peer *peer;
	uint32_t id;
	char exporter[PEERPROBE_NAME_SIZE];
	bool peer2peer;
	uint64_t attach_ns, pin_ns, map_ns;
	uint64_t generation; /* of @table */
	uint64_t read_generation;
	struct pp_table table;
	/* Of the last request that failed. */
	enum peerprobe_stage failed_stage;
	uint64_t failed_offset;
};

extern const char *const pp_attach_names[];

/* As peerprobe_import(), into the caller's struct, which then also tells where it failed. */
int pp_import_init(struct peerprobe_import *import, struct peerprobe_peer *peer, int fd,
		   const char *gpu, enum peerprobe_attach attach, unsigned int flags);
void pp_import_fini(struct peerprobe_import *import);

/* Release it, and ask what is left in the IOMMU. The table stays until pp_import_fini(). */
struct peerprobe_ioc_release pp_import_release_and_audit(struct peerprobe_import *import);

/* Bring the table up to date, mapping again if the buffer has moved. */
int pp_import_refresh(struct peerprobe_import *import);

/* Where in the staging area a transfer that starts at @offset has its bytes. */
uint8_t *pp_import_window(const struct peerprobe_import *import, uint64_t offset);

/* Up to PP_CHUNK bytes at @offset, and their window. */
struct peerprobe_range pp_import_range(const struct peerprobe_import *import, uint64_t offset,
				       size_t length);

/* With the bytes around it, if the engine needs alignment. Only a read may have those. */
struct peerprobe_range pp_import_widen(const struct peerprobe_import *import,
				       struct peerprobe_range range);

/* One request, through the mapping that the table describes. -ESTALE once that is out of date. */
int pp_import_transfer(struct peerprobe_import *import, bool write,
		       const struct peerprobe_range *ranges, size_t count);

/* A read that follows the buffer if it has moved. */
int pp_import_gather(struct peerprobe_import *import, const struct peerprobe_range *ranges,
		     size_t count);

/* The same for one range, widened, into its window. */
int pp_import_read_current(struct peerprobe_import *import, uint64_t offset, size_t length);

/* PCIe writes are posted, and a read on the same path, of a byte written, pushes them home. */
int pp_import_flush(struct peerprobe_import *import, uint64_t offset);

#endif
