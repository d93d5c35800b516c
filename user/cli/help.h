/* SPDX-License-Identifier: MIT */
/* What the commands' tables say, for people and for the shell. */
#ifndef PP_CLI_HELP_H
#define PP_CLI_HELP_H

#include "command.h"

void print_overview(FILE *stream, const struct pp_command *const *commands);
void print_help(const struct pp_command *command);

/*
 * What may come after @previous, when @current has been typed so far. The first line names a kind
 * of value for the shell to look up, or is empty. Each further line is a word to offer.
 */
void print_completions(const struct pp_command *command, const char *previous, const char *current);

#endif
