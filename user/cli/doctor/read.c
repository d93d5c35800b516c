// SPDX-License-Identifier: MIT
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "read.h"

/* sudo has a path of its own, and in RHEL and SUSE that lacks /usr/local/bin. */
static void find_command_as_root(struct pp_machine *facts)
{
	enum pp_distribution family = facts->stack.distribution;
	char link[PATH_MAX], program[PATH_MAX] = "";
	bool by_name;

	snprintf(link, sizeof(link), "%s/proc/self/exe", facts->root);
	by_name = readlink(link, program, sizeof(program) - 1) < 0 ||
		  pp_path_within(program, "/usr/bin") ||
		  (pp_path_within(program, "/usr/local/bin") && family != PP_RHEL &&
		   family != PP_SUSE);
	snprintf(facts->as_root, sizeof(facts->as_root), "sudo %s",
		 by_name ? "peerprobe" : program);
}

int pp_machine_read(struct pp_machine *facts, const char *root)
{
	int err;

	*facts = (struct pp_machine){ .root = root };
	pp_read_kernel(facts);
	facts->stack.linux_version = facts->kernel.version;
	pp_gpu_stack_read_files(root, &facts->stack);
	find_command_as_root(facts);
	pp_read_module(facts);
	err = pp_read_functions(facts) ?: pp_read_gpus(facts);
	err = err ?: pp_read_peers(facts);
	return err ?: pp_read_dsas(facts);
}
