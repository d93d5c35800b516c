/* SPDX-License-Identifier: MIT */
/* checkpatch: TRAILING_SEMICOLON, since each line of commands.def becomes a declaration. */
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
