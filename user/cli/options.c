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
	const char *names[8] = {};
	enum pp_format formats[8];
	size_t count = 0;

	for (int format = 0; pp_format_names[format]; format++) {
		if (output->formats & 1U << format) {
			formats[count] = format;
			names[count++] = pp_format_names[format];
		}
	}
	output->format = formats[must_parse(pp_parse_choice(optarg, names))];
	output->format_given = true;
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
			die("%s needs a value; see 'peerprobe %s --help'", argv[optind - 1],
			    argv[0]);
		case '?':
			die("unknown option '%s'; see 'peerprobe %s --help'", argv[optind - 1],
			    argv[0]);
		default:
			return key;
		}
	}
}

void refuse_arguments(int argc, char **argv)
{
	if (optind < argc)
		die("unexpected argument '%s'; see 'peerprobe %s --help'", argv[optind], argv[0]);
}
