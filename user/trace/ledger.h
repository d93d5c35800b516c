/* SPDX-License-Identifier: MIT */
/*
 * The memory that traced processes have exported, and whether they have freed it. An fd's number
 * means nothing in another process, so that finds it here by the dma-buf's inode.
 *
 * There is no lock, since a process may die or be stopped anywhere. The entry of freed memory
 * stays until its place is needed, which is when the ledger has gone round.
 */
#ifndef PP_TRACE_LEDGER_H
#define PP_TRACE_LEDGER_H

#include "sites.h"

#define PP_TRACE_SHARES 32768

/* Names a share for good, even after its place has been reused. All zeros names none. */
struct pp_ticket {
	uint64_t serial;
	uint32_t place;
};

/* What a program can do with a dma-buf. */
enum pp_use_type {
	PP_USE_REGISTRATION,
	PP_USE_MAPPING, /* for the CPU */
	PP_USE_IMPORT, /* into Level Zero, by an IPC handle or an fd */
	PP_USE_TYPES,
};

/* One allocation that has been exported. Its times are those of pp_trace_tick(). */
struct pp_share {
	struct pp_ticket ticket; /* with the allocation's serial */
	uint64_t inode;
	uint64_t dmabuf_size;
	uint64_t object_id; /* all of a pool has the same */
	uint64_t pointer; /* in the exporter */
	uint64_t length;
	struct pp_optional start; /* in the dma-buf */
	enum peerprobe_memory type;
	uint8_t gpu;
	bool is_mapping; /* from zeVirtualMemMap() */
	bool only_unmapped; /* it counts as freed, but its physical object lives on */
	bool orphaned; /* its process has ended, so its place may be reused */
	int pid;
	uint64_t freed; /* when; 0 while it is live */
	struct pp_history history;

	uint64_t exported; /* when it was last */
	uint64_t inside; /* how far into the allocation that pointer was */
	int thread;
	bool by_handle; /* some export was an IPC handle */
	bool handle_is_bare;
	int handle_fd;
	/* Other memory had this very handle, and was freed or put before anyone had opened it. */
	struct pp_ticket forerunner;

	/* What has been done with it, by any process. */
	uint64_t reached[PP_USE_TYPES]; /* when it was last; 0 if never */
	uint32_t doubts[PP_USE_TYPES]; /* about a use that seemed meant for it, and missed */
	enum pp_miss {
		PP_MISS_LIKELY,
		PP_MISS_WEAK, /* so a use of another type explains the export too */
		PP_MISS_STRAY, /* it reached no other share either */
	} misses[PP_USE_TYPES];
	uint64_t view, view_length; /* the latest CPU mapping that reached it */
	bool unopened; /* the GPU had used it, but nobody its handle, when it was freed */
	uint32_t holders; /* IPC mappings that are open */
	int holder; /* the pid that opened one last */
};

struct pp_trace_ledger {
	uint64_t hand;
	uint64_t changes; /* after which a use of imported memory must be judged anew */
	uint64_t inodes[PP_TRACE_SHARES]; /* apart, to be searched quickly; 0 if unused */
	struct pp_share shares[PP_TRACE_SHARES];
};

/* Has any use reached it, or seemed to be meant for it? */
bool pp_share_was_reached(const struct pp_share *share);

/* Add a copy of @share, whose ticket has its serial. Returns NULL if there is no room. */
struct pp_share *pp_ledger_add(struct pp_trace_ledger *ledger, const struct pp_share *share);

/* NULL if @ticket names none, or its memory was freed long ago. */
struct pp_share *pp_ledger_get(struct pp_trace_ledger *ledger, struct pp_ticket ticket);

/* The first share after @previous, which may be NULL, that lies in @inode; in any if that is 0. */
struct pp_share *pp_ledger_next(struct pp_trace_ledger *ledger, uint64_t inode,
				const struct pp_share *previous);

void pp_ledger_free(struct pp_trace_ledger *ledger, struct pp_share *share, struct pp_site site,
		    uint64_t now);

#endif
