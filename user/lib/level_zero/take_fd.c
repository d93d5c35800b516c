// SPDX-License-Identifier: MIT
/* Take an fd from another process, and if that is refused, find out by what. */
/* checkpatch: ENOSYS, since here it does mean that a system call is missing. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "fds.h"
#include "sysfs.h"

#define OR_SOCKET "or send the fd with SCM_RIGHTS"

/* The kernel answers these with EINVAL and EBADF before it looks at any permission. */
static bool calls_reach_the_kernel(void)
{
	return syscall(SYS_pidfd_open, -1, 0) < 0 && errno == EINVAL &&
	       syscall(SYS_pidfd_getfd, -1, 0, 0) < 0 && errno == EBADF;
}

static int explain_denial(int pid)
{
	static const char *const yama_remedies[] = {
		[1] = "have the exporter call prctl(PR_SET_PTRACER), grant CAP_SYS_PTRACE",
		[2] = "grant CAP_SYS_PTRACE",
		[3] = "reboot with a lower kernel.yama.ptrace_scope",
	};
	unsigned long scope;
	char line[16];

	if (!calls_reach_the_kernel()) {
		if (prctl(PR_GET_SECCOMP) <= 0)
			return pp_fail(-EPERM, "the kernel has no pidfd_getfd(); use Linux 5.6, %s",
				       OR_SOCKET);
		return pp_fail(-EPERM, "a seccomp filter refuses pidfd_getfd(); %s, %s",
			       "allow it (in Docker, --cap-add SYS_PTRACE)", OR_SOCKET);
	}

	pp_read_line(line, sizeof(line), "/proc/sys/kernel/yama/ptrace_scope");
	scope = strtoul(line, NULL, 10);
	if (scope && scope < ARRAY_SIZE(yama_remedies) && !kill(pid, 0))
		return pp_fail(-EPERM, "Yama's ptrace_scope %lu refuses pidfd_getfd(); %s, %s",
			       scope, yama_remedies[scope], OR_SOCKET);
	return pp_fail(-EPERM, "pidfd_getfd() needs the right to ptrace the exporter; %s, %s",
		       "run both as one user", OR_SOCKET);
}

static int explain(const struct peerprobe_ipc_handle *handle, int error)
{
	if (error == ESRCH)
		return pp_fail(-ESRCH, "the exporter, process %d, has gone; %s", handle->pid,
			       "take the fd while it lives");
	if (error == EBADF)
		return pp_fail(-ESTALE, "the exporter has closed fd %d; %s", handle->fd,
			       "take the fd before it puts the handle or frees the memory");
	if (error == EPERM || error == EACCES || error == ENOSYS)
		return explain_denial(handle->pid);
	return pp_fail(-error, "cannot take fd %d from process %d: %s", handle->fd, handle->pid,
		       strerror(error));
}

int peerprobe_ipc_take_fd(const struct peerprobe_ipc_handle *handle, int *fd)
{
	int process = syscall(SYS_pidfd_open, handle->pid, 0), taken, error;

	if (process < 0)
		return explain(handle, errno);
	taken = syscall(SYS_pidfd_getfd, process, handle->fd, 0);
	error = errno;
	close(process);
	if (taken < 0)
		return explain(handle, error);

	/* The number may have been reused since. */
	if (pp_dmabuf_inode(taken) != handle->inode) {
		close(taken);
		return explain(handle, EBADF);
	}
	*fd = taken;
	return 0;
}
