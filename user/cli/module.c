// SPDX-License-Identifier: MIT
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "module.h"
#include "peer/module.h"

void load_module_if_installed(void)
{
	static char *const command[] = { "modprobe", "--quiet", "peerprobe", NULL };
	pid_t modprobe;

	if (!geteuid() && pp_module_check() == -ENOPKG &&
	    !posix_spawnp(&modprobe, command[0], NULL, NULL, command, environ))
		waitpid(modprobe, NULL, 0);
}
