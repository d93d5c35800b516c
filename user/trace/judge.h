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

static inline bool pp_within(uint64_t address, uint64_t start, uint64_t length)
{
	return address >= start && address - start < length;
}

#define pp_trace_note(finding, ...) pp_found_skip(finding, PP_KIND_NONE, NULL, __VA_ARGS__)

/* Times, here and below, are those of pp_trace_tick(). */
struct pp_allocation {
	struct pp_interval interval; /* its owner is the Level Zero context */
	uint64_t serial; /* when it was made, which tells it from a later one at its address */
	uint64_t freed; /* when; 0 while it is live */
	struct _ze_device_handle_t *device;
	enum peerprobe_memory type;
	uint8_t gpu;
	bool imported; /* from an fd or an IPC handle, which @origin describes */
	bool compressible; /* plain device memory, which some GPUs compress */
	bool touched; /* a GPU command has been given its address */
	struct pp_optional object_id; /* once a work request has needed it */
	struct pp_history history;

	const void *physical; /* the object behind a virtual mapping, or NULL */
	uint64_t physical_serial; /* tells it from a later one with that handle */
	uint64_t mapping_offset;

	uint64_t inode; /* of its dma-buf; 0 until the program exports it */
	struct pp_ticket ticket; /* its entry in the ledger */
	uint64_t handle_key; /* stands for its IPC handle; 0 if it has none */

	struct pp_origin {
		uint64_t inode;
		uint64_t base; /* the address of the dma-buf's first byte */
		struct pp_ticket ticket; /* of what the import reached */
		unsigned int opens; /* of IPC handles; 0 for the import of an fd */
	} origin;

	struct pp_interval accepted; /* the latest range of it that a NIC took */
	struct pp_refusal {
		uint32_t doubt;
		uint64_t address;
		bool by_address; /* else it was a dma-buf that the NIC refused */
	} refusal;
};

/* A dma-buf that the program has exported, or has received from a traced process and used. */
struct pp_seen_dmabuf {
	struct pp_interval interval; /* it starts at the inode */
	uint64_t size;
	unsigned int allocations; /* that were exported from it, and are still live */
	unsigned int registrations;
	struct pp_holders { /* valid only while they are counted */
		unsigned int fds; /* other than the driver's */
		unsigned int mappings;
		unsigned int imports; /* IPC mappings, in any process */
	} holders;
	bool imported; /* so it has further buffer objects, with other ids */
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

/* judge_refusal.c */
bool pp_trace_judge_plain_registration(const struct pp_allocation *allocation,
				       struct pp_finding *finding);
/* The NIC refused a dma-buf with the errno @error. @lacks_dmabufs if it refuses them all. */
void pp_trace_explain_refusal(int error, bool lacks_dmabufs, struct pp_finding *finding);
/* It refused the address of @memory. If that is unknown, of a CPU mapping of a dma-buf. */
void pp_trace_explain_plain_refusal(int error, enum peerprobe_memory memory,
				    struct pp_finding *finding);

/* judge_aim.c: uses of a dma-buf that name no pointer, so that the exports must tell. */
struct pp_use {
	enum pp_use_type type;
	uint64_t inode;
	uint64_t offset;
	uint64_t length;
	int pid;
	bool by_handle;
	bool handle_is_bare;
	int thread;
};

struct pp_aim {
	struct pp_share *hit; /* a live allocation that it reaches */
	struct pp_share *freed; /* the last to be freed of those that lay at its offset */
	struct pp_share *meant; /* one that it misses, and was probably meant for */
	bool is_typical; /* it misses that by a well-known mistake */
	bool is_weak; /* only the order of the calls says so */
};

bool pp_use_reaches(const struct pp_use *use, const struct pp_share *share);
struct pp_aim pp_trace_aim(struct pp_trace_ledger *ledger, const struct pp_use *use);
/* Fill in the finding and the offsets of @record, for a use whose @aim has a meant share. */
void pp_trace_explain_miss(const struct pp_use *use, const struct pp_aim *aim,
			   struct pp_trace_record *record);

/* judge_ipc.c */
/* The driver has made a handle with @offset, for the pointer of @share's latest export. */
bool pp_trace_judge_handle(const struct pp_share *share, uint64_t offset,
			   struct pp_finding *finding);
/*
 * The memory that an opaque handle stands for, or NULL: the latest to have that handle. Live
 * memory in the dma-buf that was @opened comes first, since pids repeat in containers.
 */
struct pp_share *pp_trace_find_handle(struct pp_trace_ledger *ledger, int pid, int fd,
				      uint64_t offset, uint64_t opened);
/* @opened is the inode of what a handle of @meant gave, or 0 if the open failed. */
bool pp_trace_judge_open(const struct pp_share *meant, uint64_t opened, struct pp_finding *finding);
/* Has the memory at the offset of @aim been freed @since then, with nothing in its place? */
bool pp_trace_has_ended(const struct pp_aim *aim, uint64_t since);
/* An IPC mapping made at the time @opened is used at the offset of @aim. */
bool pp_trace_judge_ipc_use(const struct pp_aim *aim, uint64_t opened, struct pp_finding *finding);
/* The program has opened a handle that holds nothing but an fd, and its exporter is not traced. */
bool pp_trace_judge_bare_handle(const struct pp_allocation *opened, struct pp_pools pools,
				struct pp_finding *finding);

/* judge_ownership.c. @inode is that of the dma-buf which @fd is now, or 0 if it is none. */
bool pp_trace_judge_export(const struct pp_allocation *allocation, int fd, uint64_t inode,
			   struct pp_finding *finding);
/* The program is closing a number under which the driver exported @exported_inode. */
bool pp_trace_judge_close(uint64_t exported_inode, int fd, uint64_t inode,
			  struct pp_finding *finding);
bool pp_trace_judge_exit(const struct pp_seen_dmabuf *dmabuf, struct pp_finding *finding);

/* The VRAM of one GPU, when an allocation has failed. */
struct pp_shortage {
	uint64_t wanted;
	uint64_t capacity;
	uint64_t live; /* this process's */
	uint64_t held; /* freed, and kept by the next */
	struct pp_holders holders;
	unsigned int registrations;
};

/* Add @dmabuf to @shortage if it is freed memory that is still held. Returns whether it is. */
bool pp_trace_count_held(const struct pp_seen_dmabuf *dmabuf, struct pp_pools pools,
			 struct pp_shortage *shortage);
bool pp_trace_judge_shortage(const struct pp_shortage *shortage, struct pp_finding *finding);

/* judge_transfer.c */
/* A registration that a NIC has accepted. */
struct pp_region {
	struct pp_interval interval; /* it starts at the address of its handle, such as an ibv_mr */
	uint64_t made;
	struct pp_site site;
	uint8_t nic;
	uint64_t keys[2]; /* local and remote; 0 if work requests are not judged by it */
	uint64_t iova;
	uint64_t length;
	uint64_t address; /* of the byte at the iova; 0 if that is not known to be Level Zero's */
	uint64_t inode; /* 0 if it was registered by its address */
	uint64_t offset;
	int fd;
	struct pp_allocation allocation; /* as it was then; all zeros if none is known */
	uint64_t object_id; /* of that allocation */
	struct pp_ticket share; /* that holds all of it, if it has no address */
};

/* One range of a work request. */
struct pp_access {
	uint64_t iova;
	uint64_t length;
	uint32_t key;
	bool is_remote; /* the key is an rkey */
	bool reads; /* else the NIC writes there */
};

/* What there is now at an address for which a region stands. */
struct pp_present {
	const struct pp_allocation *live; /* or NULL */
	uint64_t object_id; /* of that, if it is newer than the region */
	const struct pp_allocation *freed; /* since the region was made; or NULL */
	bool physical_lives; /* the object that was mapped there */
};

bool pp_trace_judge_range(const struct pp_region *region, const struct pp_access *access,
			  struct pp_finding *finding);
bool pp_trace_judge_key(const struct pp_region *region, const struct pp_access *access,
			const struct pp_present *present, struct pp_finding *finding);

#endif
