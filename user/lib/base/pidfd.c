// SPDX-License-Identifier: MIT
/* Take an fd from another process, and if that is refused, find out by what. */
/* checkpatch: ENOSYS, since here it does mean that a system call is missing. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pidfd.h"
#include "sysfs.h"
#include "wording.h"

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
			return pp_fail(-EPERM, "the kernel has no pidfd_getfd(); use Linux 5.6");
		return pp_fail(-EPERM, "a seccomp filter refuses pidfd_getfd(); %s",
			       "allow it (in Docker, --cap-add SYS_PTRACE)");
	}

	pp_read_line(line, sizeof(line), "/proc/sys/kernel/yama/ptrace_scope");
	scope = strtoul(line, NULL, 10);
	if (scope && scope < ARRAY_SIZE(yama_remedies) && !kill(pid, 0))
		return pp_fail(-EPERM, "Yama's ptrace_scope %lu refuses pidfd_getfd(); %s", scope,
			       yama_remedies[scope]);
	return pp_fail(-EPERM, "pidfd_getfd() needs the right to ptrace the exporter; %s",
		       "run both as one user");
}

static int explain(int pid, int fd, int error)
{
	if (error == EPERM || error == EACCES || error == ENOSYS)
		return explain_denial(pid);
	return pp_fail(-error, "cannot take fd %d from process %d: %s", fd, pid,
		       pp_strerror(-error));
}

int pp_pidfd_take(int pid, int fd)
{
	int process = syscall(SYS_pidfd_open, pid, 0), taken, error;

	if (process < 0)
		return explain(pid, fd, errno);
	taken = syscall(SYS_pidfd_getfd, process, fd, 0);
	error = errno;
	close(process);
	return taken < 0 ? explain(pid, fd, error) : taken;
}
