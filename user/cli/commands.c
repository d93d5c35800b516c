// SPDX-License-Identifier: MIT
#include "commands.h"

#define COMMAND(name) (&pp_##name##_command),

const struct pp_command *const pp_commands[] = {
#include "commands.def"
	NULL
};
