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

extern ze_context_handle_t context;
extern ze_device_handle_t device;
extern struct ibv_pd *domain;

void must(long failure, const char *what);
#define MUST(call) must((long)(call), #call)

/* Device memory. The first 4 KiB of each allocation are unlike any other's. */
char *allocate(size_t size, bool for_export);
void write_noise(char *pointer);
/* The driver's own fd. */
int export(const void *pointer);
/* The same, past the loader and its tracing layer, as an extension of the driver would export. */
int export_unseen(const void *pointer);
/* NULL if the NIC refuses. Prints what the program can observe of the call. */
struct ibv_mr *register_range(const void *pointer, size_t length, int fd, uint64_t offset);
void deregister(struct ibv_mr *region);
/* Export, duplicate, register, close and deregister. */
void use(const void *pointer, size_t length, uint64_t offset);

/* Each makes its mistake if @faulty, and is otherwise correct. The list ends with no name. */
extern const struct scenario {
	const char *name;
	void (*run)(bool faulty);
} scenarios[];

#endif
