// SPDX-License-Identifier: MIT
/* Copy peerprobe.1.in from standard input, with the commands and their options filled in. */
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"

/* A bare '-' would be a hyphen, and a quote or a dot at the start of a line a request. */
static void print_text(const char *text, const char *end)
{
	for (fputs("\\&", stdout); *text; text++)
		printf(*text == '-' ? "\\%c" : "%c", *text);
	fputs(end, stdout);
}

static void print_options(const struct pp_option *option)
{
	for (; option && option->name; option++) {
		fputs(".TP\n\\fB", stdout);
		if (option->letter)
			printf("\\-%c, ", option->letter);
		fputs("\\-\\-", stdout);
		print_text(option->name, option->value ? " \\fI" : "");
		print_text(option->value ?: "", "\\fR\n");
		print_text(option->help, "\n");
	}
}

static void print_command(const struct pp_command *command)
{
	printf(".SS %s \\fR[OPTION...] ", command->name);
	print_text(command->operand_usage ?: "", "\n");
	print_text(command->description, "\n");
	print_options(command->options);
	if (command->notes) {
		puts(".PP");
		print_text(command->notes, "\n");
	}
}

int main(void)
{
	char line[256];

	while (fgets(line, sizeof(line), stdin)) {
		if (!strcmp(line, "@COMMON_OPTIONS@\n"))
			print_options(common_options);
		else if (!strcmp(line, "@COMMANDS@\n"))
			for (size_t i = 0; pp_commands[i]; i++)
				print_command(pp_commands[i]);
		else
			fputs(line, stdout);
	}
	return fflush(stdout) || ferror(stdout);
}
