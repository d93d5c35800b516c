/* SPDX-License-Identifier: MIT */
/* Anyone's dma-buf, as a peer would have it. It is only read. */
#ifndef PP_INSPECT_H
#define PP_INSPECT_H

#include "judge/audit.h"
#include "peer/import.h"

#define PP_MAX_DUMP (64 * KIB)

struct pp_inspect_options {
	const char *peer;
	const char *gpu; /* a PCI address; by default, the device that is seen to have it */
	enum pp_engine engine; /* or none, for the best */
	enum peerprobe_attach attach;
	bool may_move;
	struct pp_optional offset;
	uint64_t length; /* to read there */
};

struct pp_inspection {
	struct peerprobe_peer *peer;
	struct peerprobe_import import;
	struct pp_text gpu;
	uint64_t inode;
	struct pp_finding finding;
	struct pp_optional offset;
	uint8_t bytes[PP_MAX_DUMP];
	size_t byte_count;
};

/* Call pp_inspection_fini() either way. */
int pp_inspect(struct pp_inspection *inspection, int fd, const struct pp_inspect_options *options);
void pp_inspection_fini(struct pp_inspection *inspection);

#endif
