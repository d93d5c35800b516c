/* SPDX-License-Identifier: MIT */
/*
 * The library that 'peerprobe trace' preloads. It must leave the program as it is: its
 * memory, its fds, its results and its errno. So it calls nothing in the driver that exports.
 */
#ifndef TRACER_H
#define TRACER_H

#include "judge/claim.h"
#include "level_zero/hooks.h"
#include "trace/log.h"
#include "base/registry.h"

#define INTERPOSED __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

struct allocation {
	struct pp_node node;
	uint64_t serial; /* tells it from a later one at the same address */
	enum peerprobe_memory type;
	ze_context_handle_t context;
	ze_device_handle_t device;
	ze_physical_mem_handle_t physical; /* of a virtual mapping */
	uint64_t mapping_offset;
	uint64_t inode; /* of its dma-buf; 0 until the program exports it */
	bool imported; /* from an fd or an IPC handle */
	unsigned int registrations;
};

/* A dma-buf that the program exported. Its node is its inode. */
struct dmabuf {
	struct pp_node node;
	uint64_t size;
	unsigned int allocations; /* that are live, and were exported */
	unsigned int registrations;
	uint64_t object_id; /* when it was last exported */
	bool imported; /* so the driver may hold fds of it that we never saw */
	unsigned int open_fds; /* while they are counted */
	/* The last allocation that was exported from it. */
	struct allocation owner;
};

/* preload.c */
/* NULL if this process is not being traced. */
extern struct pp_trace_log *trace_log;
/* Set while this thread is in the tracer, or in a call that it has already judged. */
extern __thread bool inside_tracer;
/* The function that we stand in for, which may be in a @library that was loaded privately. */
void *find_original(const char *library, const char *name);
bool is_called_by_driver(const void *caller);
struct pp_trace_record start_record(const char *call, const void *caller,
				    const struct allocation *allocation);
PP_PRINTF(2, 3) void add_note(struct pp_trace_record record, const char *reason, ...);

/* memory.c: what the program has allocated, exported and registered. Look-ups give copies. */
void memory_lock(void);
void memory_unlock(void);
void memory_forget_all(void);
void memory_handle(struct pp_hooks *hooks, const struct pp_event *event);
/* The driver's id for the buffer object at @address: all of a pool has the same. 0 if none. */
uint64_t object_id(ze_context_handle_t context, uint64_t address);
bool memory_find(uint64_t address, struct allocation *allocation);
bool memory_find_dmabuf(uint64_t inode, struct dmabuf *dmabuf);
void memory_registered(const void *region, uint64_t address, uint64_t inode);
void memory_deregistering(const void *region);
void memory_report_leaks(void);

/* fds.c: which fds are the driver's own. */
void fds_exported(int fd, uint64_t inode, const struct allocation *allocation);
void fds_forget_all(void);
/* Call @count for each open dma-buf fd that is not the driver's. */
void fds_count_programs(void (*count)(uint64_t inode));

/* registration.c */
/* Returns the inode of the dma-buf. */
uint64_t judge_registration(const char *call, const void *caller, int fd, uint64_t offset,
			    uint64_t length, uint64_t iova);
void judge_plain_registration(const char *call, const void *caller, const void *address);

#endif
