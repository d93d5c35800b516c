/* SPDX-License-Identifier: MIT */
/* One dma-buf as a peer has it. Nothing here judges. */
#ifndef PP_IMPORT_H
#define PP_IMPORT_H

#include "base/table.h"
#include "peer.h"

/* The staging area has at least this many bytes on either side of pp_import_window(). */
#define PP_STAGING_GUARD 64

struct peerprobe_import {
	struct peerprobe_peer *peer;
	uint64_t size; /* of the dma-buf */
	struct pp_binding binding; /* the mover's present one; but its fd may have been closed */
	struct pp_text gpu; /* the binding's */
	bool attached;
	bool bound; /* by the mover */
	bool read_only;
	bool was_read; /* where the buffer lies now */
	void *mover_state;

	/* What the witness last saw. The table is empty unless the witness has one. */
	void *witness_state;
	uint64_t generation;
	struct pp_table table;

	/* The module's attachment, or 0; and what the module said of it. */
	uint32_t attachment;
	char exporter[PEERPROBE_NAME_SIZE];
	bool peer2peer;
	uint64_t attach_ns, pin_ns, map_ns;

	/* Of the last request that failed. */
	enum peerprobe_stage failed_stage;
	uint64_t failed_offset;
	const char *complaint; /* static; or NULL */
};

extern const char *const pp_attach_names[];

/* As peerprobe_import(), into the caller's struct, which then also tells where it failed. */
int pp_import_init(struct peerprobe_import *import, struct peerprobe_peer *peer, int fd,
		   const char *gpu, enum peerprobe_attach attach, unsigned int flags);
void pp_import_fini(struct peerprobe_import *import);

/*
 * The two halves of pp_import_init(). After the first, the witness can look, but a mover that
 * attaches itself has yet to. The second may be repeated with other regions of the same dma-buf.
 */
int pp_import_attach(struct peerprobe_import *import, struct peerprobe_peer *peer, int fd,
		     const char *gpu, enum peerprobe_attach attach, unsigned int flags);
int pp_import_bind(struct peerprobe_import *import, int fd, struct pp_region region);

static inline struct pp_region pp_import_whole(const struct peerprobe_import *import)
{
	return (struct pp_region){ .length = import->size };
}

/* The first half of pp_import_fini(), which leaves the table. @audit is NULL, or zeroed. */
void pp_import_unbind(struct peerprobe_import *import, struct pp_unmap_audit *audit);
void pp_import_forget_table(struct peerprobe_import *import);

/* Have the witness look again, and map anew if the buffer has moved. */
int pp_import_refresh(struct peerprobe_import *import);

/* Where a range lay when the witness last looked. */
enum pp_placement pp_import_placement(const struct peerprobe_import *import, uint64_t offset,
				      uint64_t length);

static inline bool pp_import_has_table(const struct peerprobe_import *import)
{
	return pp_peer_has_table(import->peer);
}

/* Which witness gave @placement, or NULL if none did. */
static inline const char *pp_placement_evidence(const struct peerprobe_peer *peer,
						enum pp_placement placement)
{
	return placement ? peer->witness->name : NULL;
}

/* Where in the staging area a transfer that starts at @offset has its bytes. */
uint8_t *pp_import_window(const struct peerprobe_import *import, uint64_t offset);

/* Up to PP_CHUNK bytes at @offset, and their window. */
struct peerprobe_range pp_import_range(const struct peerprobe_import *import, uint64_t offset,
				       size_t length);

/* With the bytes around it, if the engine needs alignment. Only a read may have those. */
struct peerprobe_range pp_import_widen(const struct peerprobe_import *import,
				       struct peerprobe_range range);

/*
 * One request. It fails with -ESTALE if the buffer has moved since the witness last looked, and so
 * does a write unless the buffer has been read where it now lies.
 */
int pp_import_transfer(struct peerprobe_import *import, bool write,
		       const struct peerprobe_range *ranges, size_t count);

/* A read that follows the buffer if it has moved. */
int pp_import_gather(struct peerprobe_import *import, const struct peerprobe_range *ranges,
		     size_t count);

/* The same for one range, widened, into its window. */
int pp_import_read_current(struct peerprobe_import *import, uint64_t offset, size_t length);

/* Wait until earlier writes have arrived. @offset is that of a byte that was written. */
int pp_import_flush(struct peerprobe_import *import, uint64_t offset);

#endif
