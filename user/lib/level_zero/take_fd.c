// SPDX-License-Identifier: MIT
/* Fetch the dma-buf of an IPC handle from its exporter. */
#include <unistd.h>

#include "base/dmabuf.h"
#include "base/pidfd.h"

static int explain(const struct peerprobe_ipc_handle *handle, int err)
{
	if (err == -ESRCH)
		return pp_fail(-ESRCH, "the exporter, process %d, has gone; %s", handle->pid,
			       "take the fd while it lives");
	if (err == -EBADF)
		return pp_fail(-ESTALE, "the exporter has closed fd %d; %s", handle->fd,
			       "take the fd before it puts the handle or frees the memory");
	if (err == -EPERM)
		return pp_fail(-EPERM, "%s, or send the fd with SCM_RIGHTS", peerprobe_error());
	return err;
}

int peerprobe_ipc_take_fd(const struct peerprobe_ipc_handle *handle, int *fd)
{
	int taken = pp_pidfd_take(handle->pid, handle->fd);

	if (taken < 0)
		return explain(handle, taken);

	/* The number may have been reused since. */
	if (pp_dmabuf_inode(taken) != handle->inode) {
		close(taken);
		return explain(handle, -EBADF);
	}
	*fd = taken;
	return 0;
}
