/* SPDX-License-Identifier: MIT */
/*
 * The tracer's judgements: functions of plain records, with no I/O and no locks. Those that
 * return a bool return true if all is well. Otherwise they fill in @finding, where a failure is
 * something that no correct program does, and a skip is a note about something suspicious.
 */
#ifndef PP_TRACE_JUDGE_H
#define PP_TRACE_JUDGE_H

#include "base/registry.h"
#include "judge/claim.h"
#include "level_zero/quirks.h"
#include "log.h"

#define pp_trace_note(finding, ...) pp_found_skip(finding, PP_KIND_NONE, NULL, __VA_ARGS__)

struct pp_allocation {
	struct pp_interval interval; /* its owner is the Level Zero context */
	uint64_t serial; /* tells it from a later one at the same address */
	enum peerprobe_memory type;
	struct _ze_device_handle_t *device;
	const void *physical; /* the object behind a virtual mapping, or NULL */
	uint64_t mapping_offset;
	uint64_t inode; /* of its dma-buf; 0 until the program exports it */
	bool imported; /* from an fd or an IPC handle */
	bool compressible; /* plain device memory, which some GPUs compress */
	unsigned int registrations;
};

/* A dma-buf that the program exported. */
struct pp_seen_dmabuf {
	struct pp_interval interval; /* it starts at the inode */
	uint64_t size;
	unsigned int allocations; /* that were exported from it, and are still live */
	unsigned int registrations;
	unsigned int open_fds; /* other than the driver's; valid only while they are counted */
	bool imported; /* so the driver may hold fds of it that the tracer never saw */
	bool decompressed; /* where the runtime and the kernel are able to */
	uint64_t base; /* the address of its first byte, once that has been sought */
	struct pp_allocation last; /* the latest allocation that was exported from it */
	uint64_t object_id; /* of that allocation */
};

/* A dma-buf that is being registered with a NIC. What the tracer has not seen is all zeros. */
struct pp_registration {
	struct peerprobe_claim claim;
	uint64_t inode; /* of the claim's fd; 0 if that is no dma-buf */
	uint64_t dmabuf_size;
	struct pp_allocation allocation; /* that holds the claim's pointer */
	struct pp_seen_dmabuf given; /* the dma-buf of the claim's fd */
	struct pp_seen_dmabuf own; /* the dma-buf that the allocation was exported as */
};

struct pp_runtime {
	struct pp_pools pools;
	/* The id of the buffer object at @address, which all of a pool shares; 0 if none. */
	uint64_t (*object_id)(struct _ze_context_handle_t *context, uint64_t address);
};

/* judge_registration.c */
/* Where @allocation starts in its dma-buf. False if that cannot be told. */
bool pp_trace_find_start(const struct pp_allocation *allocation, uint64_t dmabuf_size,
			 const struct pp_runtime *runtime, uint64_t *start);
/* The facts that pp_claim_judge() needs. */
struct pp_facts pp_trace_facts(const struct pp_registration *registration,
			       const struct pp_runtime *runtime);
/* The address whose byte the NIC would reach instead of the pointer's, or 0 if unknown. */
uint64_t pp_trace_reached(const struct pp_registration *registration, const struct pp_facts *facts);
/* Add to @facts that the NIC would reach @victim, the live allocation at that address. */
void pp_trace_add_victim(const struct pp_registration *registration,
			 const struct pp_allocation *victim, struct pp_facts *facts);
/*
 * Complete @record, whose finding is the verdict on the claim. @facts is NULL if no allocation
 * holds the pointer. Returns a bit for each enum pp_trace_counter that is to be raised.
 */
unsigned int pp_trace_conclude(const struct peerprobe_claim *claim, const struct pp_facts *facts,
			       struct pp_trace_record *record);
/* @compression is what becomes of plain device memory on the allocation's GPU. */
bool pp_trace_judge_compression(const struct pp_registration *registration,
				enum pp_compression compression, struct pp_finding *finding);
bool pp_trace_judge_plain_registration(const struct pp_allocation *allocation,
				       struct pp_finding *finding);

/* judge_sharing.c. @inode is that of the dma-buf which @fd is now, or 0 if it is none. */
bool pp_trace_judge_export(const struct pp_allocation *allocation, int fd, uint64_t inode,
			   struct pp_finding *finding);
/* The program is closing a number under which the driver exported @exported_inode. */
bool pp_trace_judge_close(uint64_t exported_inode, int fd, uint64_t inode,
			  struct pp_finding *finding);
bool pp_trace_judge_free(const struct pp_allocation *allocation, struct pp_finding *finding);
bool pp_trace_judge_exit(const struct pp_seen_dmabuf *dmabuf, struct pp_finding *finding);
/* The program has opened an IPC handle that holds nothing but an fd. */
bool pp_trace_judge_bare_handle(const struct pp_allocation *opened, struct pp_pools pools,
				struct pp_finding *finding);

#endif
