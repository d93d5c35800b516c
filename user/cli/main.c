// SPDX-License-Identifier: MIT
#include <string.h>
#include <sys/resource.h>

#include "commands.h"
#include "help.h"
#include "options.h"
#include "stop.h"

/* As much as the kernel maps beyond a short command line. A long one uses that up. */
#define STACK_RESERVE (128UL << 10)

/*
 * Once the heap has taken all of 'ulimit -v', a stack that must grow is a crash. So it grows now.
 * The kernel does the write, since that fails without a signal if there is no room.
 */
static void reserve_stack(void)
{
	getrlimit(RLIMIT_STACK, (void *)((char *)__builtin_frame_address(0) - STACK_RESERVE));
}

static const struct pp_command *choose_command(const char *name)
{
	const struct pp_command *command = command_named(pp_commands, name);
	char valid[128] = "";

	if (command)
		return command;
	for (size_t i = 0; pp_commands[i]; i++)
		pp_append(valid, sizeof(valid), "%s%s", i ? ", " : "", pp_commands[i]->name);
	die("unknown command '%s'; choose from: %s", name, valid);
}

static int run(const struct pp_command *command, int argc, char **argv)
{
	struct invocation *call = parse_options(command, argc, argv);
	int status = PP_EXIT_PASS;

	call->commands = pp_commands;
	if (call->wants_help)
		print_help(command);
	else
		status = command->main(call);
	return stopped_by ? 128 + stopped_by : status;
}

int main(int argc, char **argv)
{
	reserve_stack();
	if (argc < 2) {
		print_overview(stderr, pp_commands);
		return PP_EXIT_SETUP;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
		print_overview(stdout, pp_commands);
	else if (!strcmp(argv[1], "--version"))
		printf("peerprobe %s, ABI %d\n", PP_VERSION, PEERPROBE_ABI_VERSION);
	else if (!strcmp(argv[1], "--complete") && argc == 5) /* only for the completion script */
		print_completions(choose_command(argv[2]), argv[3], argv[4]);
	else
		return run(choose_command(argv[1]), argc - 1, argv + 1);
	return PP_EXIT_PASS;
}
