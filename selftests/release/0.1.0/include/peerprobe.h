/* SPDX-License-Identifier: MIT */
/* As release 0.1.0 had it, without the comments. Never edit it. */
#ifndef PEERPROBE_H
#define PEERPROBE_H

#include <stddef.h>
#include <stdint.h>

#include <linux/peerprobe.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct _ze_context_handle_t;
struct _ze_device_handle_t;

struct peerprobe_gpu;
struct peerprobe_peer;
struct peerprobe_import;

const char *peerprobe_error(void);

enum peerprobe_memory {
	PEERPROBE_MEMORY_UNKNOWN,
	PEERPROBE_MEMORY_HOST,
	PEERPROBE_MEMORY_DEVICE,
	PEERPROBE_MEMORY_SHARED,
};

int peerprobe_gpu_list(size_t index, char name[PEERPROBE_NAME_SIZE]);
int peerprobe_gpu_open(const char *name, struct peerprobe_gpu **gpu);
void peerprobe_gpu_close(struct peerprobe_gpu *gpu);
struct _ze_context_handle_t *peerprobe_gpu_context(const struct peerprobe_gpu *gpu);
struct _ze_device_handle_t *peerprobe_gpu_device(const struct peerprobe_gpu *gpu);
const char *peerprobe_gpu_address(const struct peerprobe_gpu *gpu);

#define PEERPROBE_ALLOC_EXPORT (1U << 0)

int peerprobe_alloc(struct peerprobe_gpu *gpu, enum peerprobe_memory type, unsigned int flags,
		    size_t size, void **pointer);
int peerprobe_alloc_from_fd(struct peerprobe_gpu *gpu, enum peerprobe_memory type, int fd,
			    void **pointer);
void peerprobe_free(struct peerprobe_gpu *gpu, void *pointer);
int peerprobe_copy(struct peerprobe_gpu *gpu, void *destination, const void *source, size_t length);
int peerprobe_fill(struct peerprobe_gpu *gpu, void *destination, uint8_t value, size_t length);

struct peerprobe_location {
	enum peerprobe_memory type;
	int fd;
	const char *why_no_fd;
	struct _ze_device_handle_t *device;
	void *base;
	uint64_t length;
	uint64_t dmabuf_size;
	uint64_t offset;
	uint64_t covered;
	char gpu[PEERPROBE_NAME_SIZE];
	uint64_t reserved[8];
};

int peerprobe_query(struct _ze_context_handle_t *context, const void *pointer,
		    struct peerprobe_location *location);
int peerprobe_query_parts(struct _ze_context_handle_t *context, const void *pointer,
			  uint64_t length, struct peerprobe_location *parts, size_t *count);
int peerprobe_note_mapping(struct _ze_context_handle_t *context, const void *pointer,
			   uint64_t offset);

struct peerprobe_ipc_handle {
	char data[64];
	uint64_t offset;
	uint64_t inode;
	int32_t pid;
	int32_t fd;
	uint64_t reserved[5];
};

int peerprobe_ipc_get(struct _ze_context_handle_t *context, const void *pointer,
		      struct peerprobe_ipc_handle *handle);
int peerprobe_ipc_put(struct _ze_context_handle_t *context,
		      const struct peerprobe_ipc_handle *handle);
int peerprobe_ipc_take_fd(const struct peerprobe_ipc_handle *handle, int *fd);
int peerprobe_ipc_open(struct _ze_context_handle_t *context, struct _ze_device_handle_t *device,
		       const struct peerprobe_ipc_handle *handle, int fd, void **pointer);
int peerprobe_ipc_close(struct _ze_context_handle_t *context, void *pointer);
int peerprobe_dmabuf_create(const char *memory, uint64_t size, int *fd);
int peerprobe_peer_list(size_t index, char name[PEERPROBE_NAME_SIZE]);
int peerprobe_peer_open(const char *name, const char *gpu, struct peerprobe_peer **peer);
void peerprobe_peer_close(struct peerprobe_peer *peer);
const char *peerprobe_peer_name(const struct peerprobe_peer *peer);
int peerprobe_import(struct peerprobe_peer *peer, int fd, const char *gpu,
		     enum peerprobe_attach attach, unsigned int flags,
		     struct peerprobe_import **import);
void peerprobe_release(struct peerprobe_import *import);
int peerprobe_import_runs(struct peerprobe_import *import, const struct peerprobe_run **runs,
			  size_t *count);
int peerprobe_read(struct peerprobe_import *import, uint64_t offset, void *data, size_t length);
int peerprobe_write(struct peerprobe_import *import, uint64_t offset, const void *data,
		    size_t length);

struct peerprobe_piece {
	uint64_t offset;
	void *data;
	size_t length;
};

int peerprobe_read_pieces(struct peerprobe_import *import, const struct peerprobe_piece *pieces,
			  size_t count);
int peerprobe_write_pieces(struct peerprobe_import *import, const struct peerprobe_piece *pieces,
			   size_t count);

#define PEERPROBE_CLAIM_IOVA (1U << 0)

struct peerprobe_claim {
	struct _ze_context_handle_t *context;
	const void *pointer;
	uint64_t length;
	int fd;
	unsigned int flags;
	uint64_t offset;
	uint64_t iova;
	uint64_t reserved[4];
};

enum peerprobe_outcome {
	PEERPROBE_UNDECIDED,
	PEERPROBE_RIGHT,
	PEERPROBE_WRONG,
};

enum peerprobe_evidence {
	PEERPROBE_EVIDENCE_NONE,
	PEERPROBE_EVIDENCE_DERIVED,
	PEERPROBE_EVIDENCE_CONTENT,
};

struct peerprobe_verdict {
	enum peerprobe_outcome outcome;
	enum peerprobe_evidence evidence;
	uint64_t true_offset;
	const char *kind;
	const char *remedy;
	const void *peer_got;
	const void *peer_got_base;
	const char *engine;
	const char *placement;
	char reason[256];
	uint64_t reserved[8];
};

#define PEERPROBE_VERIFY_MAY_TAG (1U << 0)

int peerprobe_verify(struct peerprobe_peer *peer, const struct peerprobe_claim *claim,
		     unsigned int flags, struct peerprobe_verdict *verdict);

enum peerprobe_relation {
	PEERPROBE_DISJOINT,
	PEERPROBE_OVERLAPPING,
	PEERPROBE_SAME,
};

int peerprobe_compare(const struct peerprobe_claim *a, const struct peerprobe_claim *b,
		      enum peerprobe_relation *relation);

struct peerprobe_span {
	const void *pointer;
	uint64_t length;
};

int peerprobe_span_of_view(const void *data, size_t dimensions, const int64_t *shape,
			   const int64_t *strides, size_t item_size, struct peerprobe_span *span);
int peerprobe_span_of_dltensor(const void *tensor, struct peerprobe_span *span);

struct peerprobe_event {
	int freed;
	enum peerprobe_memory type;
	struct _ze_context_handle_t *context;
	void *pointer;
	uint64_t size;
};

struct peerprobe_watch;

int peerprobe_watch_start(void (*callback)(const struct peerprobe_event *event, void *data),
			  void *data, struct peerprobe_watch **watch);
void peerprobe_watch_stop(struct peerprobe_watch *watch);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
