/* SPDX-License-Identifier: MIT */
/* Other processes, each with a Level Zero runtime of its own, that do what they are asked. */
#ifndef PP_WORKER_H
#define PP_WORKER_H

#include "base/parse.h"

/* The flags of an IPC source: the handles' layout, if not the driver's default, */
#define IPC_LEGACY (1U << 0)
#define IPC_OPAQUE (1U << 1)
#define IPC_LAYOUTS (IPC_LEGACY | IPC_OPAQUE)
/* what carries the fd, */
#define IPC_BY_SOCKET (1U << 2)
#define IPC_BY_PIDFD (1U << 3)
#define IPC_BY_DRIVER (1U << 4)
/* and what is special. */
#define IPC_INTERIOR (1U << 5)
#define IPC_REALLOCATED (1U << 6)

enum pp_request {
	PP_DO_START,
	PP_DO_ALLOC,
	PP_DO_FREE,
	PP_DO_GET,
	PP_DO_PUT,
	PP_DO_OPEN,
	PP_DO_CLOSE,
	PP_DO_QUERY,
	PP_DO_STORE,
	PP_DO_LOAD,
	PP_DO_COUNT_FDS,
};

/* A request, which comes back with its results filled in. Workers share our static strings. */
struct pp_message {
	enum pp_request request;
	unsigned int flags;
	enum peerprobe_memory type;
	struct pp_text gpu;
	uint8_t *pointer;
	uint64_t length;
	struct peerprobe_ipc_handle handle;
	struct peerprobe_location location;
	int number; /* the worker's pid, or a count of fds */
	bool has_fd;
	int fd; /* if so, it travels along, and sending closes it */
	int err;
	char error[256];
};

struct pp_worker {
	int socket; /* -1 unless it runs */
	int pid;
};

struct pp_workers {
	struct pp_worker spawner;
	struct pp_worker exporter;
	struct pp_worker receiver;
	unsigned int buffers; /* that they share now */
	/* What the two were started with. */
	unsigned int layout;
	struct pp_text gpu;
	uint8_t *window; /* PP_SCRATCH_SIZE bytes that all of them share */
};

/*
 * A process that has initialised Level Zero cannot fork a child that uses it. So this comes
 * first, and forks a spawner that stays clean and forks the workers.
 */
int pp_workers_create(struct pp_workers **workers);
void pp_workers_destroy(struct pp_workers *workers);

/* Does nothing if it runs already. */
int pp_worker_start(struct pp_workers *workers, struct pp_worker *worker);
/* Returns once it has gone. It frees nothing first. */
void pp_worker_stop(struct pp_worker *worker);
/* Returns the worker's own error, or -ETIMEDOUT or -EPIPE, after which it is stopped. */
int pp_worker_call(struct pp_worker *worker, enum pp_request request, struct pp_message *message);

/* In a worker: carry out one request. */
int pp_worker_serve(struct pp_message *message, uint8_t *window);

#endif
