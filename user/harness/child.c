// SPDX-License-Identifier: MIT
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/wording.h"
#include "child.h"

int pp_fork_child(int *socket)
{
	int sockets[2], parent = getpid(), pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		return pp_fail(-EIO, "cannot make a socket: %s", pp_strerror(-errno));
	pid = fork();
	if (pid < 0) {
		pp_set_error("cannot start a process: %s", pp_strerror(-errno));
		close(sockets[0]);
		close(sockets[1]);
		return -EIO;
	}
	*socket = sockets[!pid];
	close(sockets[!!pid]);
	if (!pid && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(EXIT_FAILURE);
	return pid;
}
