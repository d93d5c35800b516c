// SPDX-License-Identifier: MIT
#include <string.h>

#include "help.h"
#include "options.h"

#define WIDTH 80
#define MARGIN 22 /* holds the names of an option */

void print_overview(FILE *stream, const struct pp_command *const *commands)
{
	fputs("Usage: peerprobe COMMAND [OPTION...]\n"
	      "Prove that a peer device reaches the bytes behind a GPU pointer.\n\n",
	      stream);
	for (; *commands; commands++)
		fprintf(stream, "  %-8s %s\n", (*commands)->name, (*commands)->summary);
	fputs("\n'peerprobe COMMAND --help' lists a command's options.\n"
	      "The exit status is 0 if nothing failed, 1 after a failure or a finding, 2 after\n"
	      "a mistake in usage or set-up, and 4 if everything was skipped.\n",
	      stream);
}

static void print_options(struct pp_page *page, const struct pp_option *option)
{
	for (; option && option->name; option++) {
		char names[WIDTH] = "";

		if (option->letter)
			pp_append(names, sizeof(names), "-%c, ", option->letter);
		pp_append(names, sizeof(names), "--%s %s", option->name, option->value ?: "");
		pp_print(page, "  %-*s ", MARGIN - 3, names);
		pp_print_wrapped(page, MARGIN, MARGIN, WIDTH, option->help);
	}
}

void print_help(const struct pp_command *command)
{
	struct pp_page page = { stdout };

	printf("Usage: peerprobe %s [OPTION...]%s%s\n", command->name, command->operands ? " " : "",
	       command->operand_usage ?: "");
	pp_print_wrapped(&page, 0, 0, WIDTH, command->description);
	putchar('\n');
	print_options(&page, command->options);
	print_options(&page, common_options);
	if (command->notes) {
		putchar('\n');
		pp_print_wrapped(&page, 0, 0, WIDTH, command->notes);
	}
}

static void offer(const char *kind, const char *const *words)
{
	puts(kind);
	while (words && *words)
		puts(*words++);
}

/* False unless @typed is one of these options, and takes a value. */
static bool offer_value(const struct pp_option *option, const char *typed)
{
	for (; option && option->name; option++) {
		const char letter[] = { '-', option->letter, '\0' };

		if (option->value &&
		    ((option->letter && !strcmp(typed, letter)) ||
		     (!strncmp(typed, "--", 2) && !strcmp(typed + 2, option->name)))) {
			offer(option->value, option->choices);
			return true;
		}
	}
	return false;
}

static void offer_options(const struct pp_option *option)
{
	for (; option && option->name; option++)
		printf("--%s\n", option->name);
}

void print_completions(const struct pp_command *command, const char *previous, const char *current)
{
	static const char *const dashes[] = { "--", NULL };
	bool runs_program = command->operands == PP_OPERAND_PROGRAM;

	if (offer_value(command->options, previous) || offer_value(common_options, previous))
		return;
	if (runs_program && !strcmp(previous, "--")) {
		offer("PROGRAM", NULL);
	} else if (command->operands && !runs_program && *current != '-') {
		offer(command->operands == PP_OPERAND_REPORTS ? "REPORT" : "", command->words);
	} else {
		offer("", runs_program ? dashes : NULL);
		offer_options(command->options);
		offer_options(common_options);
	}
}
