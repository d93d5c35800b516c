// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

#define MAX_OPTIONS 32

static const struct option common_options[] = { { "format", required_argument, NULL, 'f' },
						{ "output", required_argument, NULL, 'o' },
						{ "verbose", no_argument, NULL, 'v' },
						{ "help", no_argument, NULL, 'h' },
						{} };

static const char *current_option;

void die(const char *format, ...)
{
	struct pp_page page = { stderr };
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	pp_print(&page, "peerprobe: %s\n", message);
	exit(PP_EXIT_SETUP);
}

int must_parse(int err)
{
	if (err < 0)
		die("--%s: %s", current_option, peerprobe_error());
	return err;
}

static void set_format(struct output *output)
{
	output->format = must_parse(pp_parse_choice(optarg, pp_format_names));
	output->format_given = true;
}

static void refuse_option(const char *typed, const struct option *options, const char *command)
{
	char valid[512] = "";

	for (; options->name; options++)
		pp_append(valid, sizeof(valid), "%s--%s", *valid ? ", " : "", options->name);
	die("unknown option '%s' for %s; choose from: %s", typed, command, valid);
}

int next_option(int argc, char **argv, const struct option *own, const char *usage,
		struct output *output)
{
	struct option options[MAX_OPTIONS];
	size_t count = 0;

	for (; own[count].name; count++)
		options[count] = own[count];
	memcpy(options + count, common_options, sizeof(common_options));

	for (;;) {
		const char *typed = argv[optind];
		int index = 0, key = getopt_long(argc, argv, "+:o:vh", options, &index);

		current_option = options[index].name;
		switch (key) {
		case 'f':
			set_format(output);
			break;
		case 'o':
			output->path = optarg;
			break;
		case 'v':
			output->verbose = true;
			break;
		case 'h':
			fputs(usage, stdout);
			exit(PP_EXIT_PASS);
		case ':':
			die("%s needs a value; see 'peerprobe %s --help'", typed, argv[0]);
		case '?':
			if (optopt && !strncmp(typed, "--", 2))
				die("%s takes no value; leave out the '='", typed);
			refuse_option(typed, options, argv[0]);
			break;
		default:
			return key;
		}
	}
}

int next_option_among_files(int argc, char **argv, const struct option *options, const char *usage,
			    struct output *output, int *files)
{
	for (;;) {
		int key = next_option(argc, argv, options, usage, output);
		bool only_files = !strcmp(argv[optind - 1], "--");

		if (key != -1 || optind == argc)
			return key;
		do {
			argv[++*files] = argv[optind++];
		} while (only_files && optind < argc);
		if (only_files)
			return -1;
	}
}

void refuse_arguments(int argc, char **argv)
{
	if (optind < argc)
		die("unexpected argument '%s'; see 'peerprobe %s --help'", argv[optind], argv[0]);
}
