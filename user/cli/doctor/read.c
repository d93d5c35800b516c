// SPDX-License-Identifier: MIT
#include "read.h"

int pp_machine_read(struct pp_machine *facts, const char *root)
{
	int err;

	*facts = (struct pp_machine){ .root = root };
	pp_read_kernel(facts);
	facts->stack.linux_version = facts->kernel.version;
	facts->stack.distribution = pp_distribution(root);
	pp_read_module(facts);
	err = pp_read_functions(facts) ?: pp_read_gpus(facts);
	err = err ?: pp_read_peers(facts);
	return err ?: pp_read_dsas(facts);
}
