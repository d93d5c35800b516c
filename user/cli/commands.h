/* SPDX-License-Identifier: MIT */
/* The list of commands. A command finds the others in its struct invocation instead. */
#ifndef PP_CLI_COMMANDS_H
#define PP_CLI_COMMANDS_H

#include "command.h"

#define COMMAND(name) extern const struct pp_command pp_##name##_command;
#include "commands.def"
#undef COMMAND

/* NULL-terminated. */
extern const struct pp_command *const pp_commands[];

#endif
