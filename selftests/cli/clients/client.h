/* SPDX-License-Identifier: GPL-2.0 */
/* A small RDMA client on Level Zero and libibverbs. Whatever fails ends it with status 99. */
#ifndef SELFTESTS_CLIENT_H
#define SELFTESTS_CLIENT_H

#include <stdbool.h>

#include <infiniband/verbs.h>
#include <level_zero/ze_api.h>

#define KIB 1024UL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)
#define PAGE (4 * KIB)
/* Too large for the runtime to keep for reuse, so new memory comes at the old address. */
#define LARGE (300 * MIB)
#define ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)

extern ze_driver_handle_t driver;
extern ze_context_handle_t context;
extern ze_device_handle_t device;
extern uint32_t copy_group;
extern ze_command_list_handle_t copier; /* synchronous */
extern struct ibv_pd *domain;

void open_gpu(void);
void open_nic(void);

void must(long failure, const char *what);
#define MUST(call) must((long)(call), #call)

/* Device memory. The first 4 KiB of each allocation are unlike any other's. */
char *allocate(size_t size, bool for_export);
void write_noise(char *pointer);
/* The driver's own fd. */
int export(const void *pointer);
/* The same, past the loader and its tracing layer, as an extension of the driver would export. */
int export_unseen(const void *pointer);
void release(void *pointer);
ze_ipc_mem_handle_t handle_of(const void *pointer);
uint64_t pool_offset(const void *base);
ze_physical_mem_handle_t create_physical(size_t size);
void *import(int fd, size_t size);
/* Export and register, on a NIC that accepts. The second is for memory that starts its dma-buf. */
struct ibv_mr *enrol_at(const void *pointer, size_t length, uint64_t offset, uint64_t iova);
struct ibv_mr *enrol(const void *pointer, size_t length);
/* NULL if the NIC refuses. Prints what the program can observe of the call. */
struct ibv_mr *register_range(const void *pointer, size_t length, int fd, uint64_t offset);
void deregister(struct ibv_mr *region);
/* Export, duplicate, register, close and deregister. */
void use(const void *pointer, size_t length, uint64_t offset);

/* Each makes its mistake if @faulty, and is otherwise correct. The list ends with no name. */
extern const struct scenario {
	const char *name;
	void (*run)(bool faulty);
} scenarios[], key_scenarios[], ordering_scenarios[], aim_scenarios[], ipc_scenarios[],
	ownership_scenarios[];

/* A test finds it in a backtrace by this name. */
#define SCENARIO(function)          \
	{                           \
#function, function \
	}

#endif
