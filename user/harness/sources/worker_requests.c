// SPDX-License-Identifier: MIT
/* What a worker does for each request. All of this runs in the worker's process. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "level_zero/fd_watch.h"
#include "level_zero/fds.h"
#include "level_zero/gpu.h"
#include "level_zero/handle.h"
#include "source.h"
#include "worker.h"

static struct peerprobe_gpu *gpu;
static uint8_t *shared, *scratch;

static int start(struct pp_message *message)
{
	if (message->flags & IPC_LAYOUTS) {
		setenv("NEOReadDebugKeys", "1", true);
		setenv("EnablePidFdOrSocketsForIpc", message->flags & IPC_OPAQUE ? "1" : "0", true);
	}
	pp_fd_watch_start();
	return peerprobe_gpu_open(message->gpu.text, &gpu) ?:
		       peerprobe_alloc(gpu, PEERPROBE_MEMORY_HOST, 0, PP_SCRATCH_SIZE,
				       (void **)&scratch);
}

/* Untouched memory may have no pages yet. */
static int alloc(struct pp_message *message)
{
	int err = peerprobe_alloc(gpu, message->type, 0, message->length,
				  (void **)&message->pointer);

	return err ?: peerprobe_fill(gpu, message->pointer, 0, message->length);
}

static int release(struct pp_message *message)
{
	peerprobe_free(gpu, message->pointer);
	return 0;
}

static int check_layout(const struct peerprobe_ipc_handle *handle, unsigned int wanted)
{
	bool opaque = wanted == IPC_OPAQUE;

	if (!wanted || pp_ze_handle_is_opaque(handle->data, handle->pid) == opaque)
		return 0;
	return pp_fail(-EOPNOTSUPP, "the runtime makes no %s IPC handles here",
		       wanted == IPC_OPAQUE ? "opaque" : "legacy");
}

static int get(struct pp_message *message)
{
	int err = peerprobe_ipc_get(gpu->context, message->pointer, &message->handle);

	err = err ?: check_layout(&message->handle, message->flags & IPC_LAYOUTS);
	if (err || !(message->flags & IPC_BY_SOCKET))
		return err;
	message->fd = fcntl(message->handle.fd, F_DUPFD_CLOEXEC, 0);
	message->has_fd = message->fd >= 0;
	return message->has_fd ? 0 : pp_no_fds();
}

static int put(struct pp_message *message)
{
	return peerprobe_ipc_put(gpu->context, &message->handle);
}

static int open_handle(struct pp_message *message)
{
	int fd = message->has_fd ? message->fd : -1, err = 0;

	message->has_fd = false;
	if (message->flags & IPC_BY_PIDFD)
		err = peerprobe_ipc_take_fd(&message->handle, &fd);
	if (!err)
		err = peerprobe_ipc_open(gpu->context, gpu->device.handle, &message->handle, fd,
					 (void **)&message->pointer);
	if (fd >= 0)
		close(fd);
	return err;
}

static int close_handle(struct pp_message *message)
{
	return peerprobe_ipc_close(gpu->context, message->pointer);
}

static int query(struct pp_message *message)
{
	int err = peerprobe_query(gpu->context, message->pointer, &message->location);

	message->fd = message->location.fd;
	message->has_fd = message->fd >= 0;
	return err;
}

static int store(struct pp_message *message)
{
	memcpy(scratch, shared, message->length);
	return peerprobe_copy(gpu, message->pointer, scratch, message->length);
}

static int load(struct pp_message *message)
{
	int err = peerprobe_copy(gpu, scratch, message->pointer, message->length);

	memcpy(shared, scratch, message->length);
	return err;
}

static int count_fds(struct pp_message *message)
{
	message->number = pp_fd_count(message->handle.inode);
	return message->number < 0 ? message->number : 0;
}

int pp_worker_serve(struct pp_message *message, uint8_t *window)
{
	static typeof(start) *const handlers[] = {
		[PP_DO_START] = start,
		[PP_DO_ALLOC] = alloc,
		[PP_DO_FREE] = release,
		[PP_DO_GET] = get,
		[PP_DO_PUT] = put,
		[PP_DO_OPEN] = open_handle,
		[PP_DO_CLOSE] = close_handle,
		[PP_DO_QUERY] = query,
		[PP_DO_STORE] = store,
		[PP_DO_LOAD] = load,
		[PP_DO_COUNT_FDS] = count_fds,
	};
	int err;

	shared = window;
	err = handlers[message->request](message);
	return pp_fd_watch_check() ?: err;
}
