// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "base/parse.h"
#include "options.h"

#define MAX_OPTIONS 32

/* A name comes once for each of its styles. */
#define SOURCE(memory, ...) memory,
const char *const memory_names[] = {
#include "harness/sources/sources.def"
	NULL
};

static struct invocation call = { .output.format = FORMAT_NOT_GIVEN };

static int parse_output(const char *value)
{
	return output_add(&call.output, value);
}

const struct pp_option common_options[] = {
	{ "format", "FORMAT",
	  "Write the report as text, json, ktap, junit or html. By default, the extension "
	  "of the output file decides, or else it is text. With several files, this is for "
	  "those whose extension names no format.",
	  pp_format_names, .choice = &call.output.format },
	{ "output", "FILE",
	  "Write the report to this file, and show it as text too. Repeat the option for more "
	  "files. In the name, %h stands for the host, %p for the pid and %r for the rank.",
	  .letter = 'o', .repeats = true, .parse = parse_output },
	{ "verbose", NULL,
	  "Show every item where text shows only the first few, and the remedy for every "
	  "skip.",
	  .letter = 'v', .flag = &call.output.verbose },
	{ "help", NULL, "List the command's options.", .letter = 'h', .flag = &call.wants_help },
	{}
};

/* A command's options and the common ones, and the same as getopt_long() takes them. */
struct parser {
	const struct pp_option *options[MAX_OPTIONS];
	const char *values[MAX_OPTIONS]; /* the last that each was given */
	struct option longs[MAX_OPTIONS + 1];
	char shorts[2 * MAX_OPTIONS + 3];
	int count;
};

static void add_options(struct parser *parser, const struct pp_option *option)
{
	for (; option && option->name; option++) {
		if (parser->count == MAX_OPTIONS)
			die("--%s is one option too many; raise MAX_OPTIONS", option->name);
		parser->options[parser->count] = option;
		parser->longs[parser->count] =
			(struct option){ option->name,
					 option->value ? required_argument : no_argument, NULL,
					 option->letter ?: UCHAR_MAX + 1 + parser->count };
		parser->count++;
		if (option->letter)
			pp_append(parser->shorts, sizeof(parser->shorts), "%c%s", option->letter,
				  option->value ? ":" : "");
	}
}

static void apply(const struct pp_option *option)
{
	int result = 0;

	if (option->flag)
		*option->flag = true;
	else if (option->text)
		*option->text = optarg;
	else if (option->size)
		result = pp_parse_size(optarg, option->size);
	else if (option->choice)
		result = pp_parse_choice(optarg, option->choices);
	else
		result = option->parse(optarg);
	if (result < 0)
		die("--%s: %s", option->name, peerprobe_error());
	if (option->choice)
		*option->choice = option->first + result;
}

/* A wrapper's default may be overruled, but nobody should think that both were tested. */
static void note_repeat(const struct pp_option *option, const char **earlier)
{
	if (!option->value || !strcmp(option->value, "LIST") || option->repeats)
		return;
	if (*earlier && strcmp(*earlier, optarg) != 0)
		complain("--%s takes one value, so '%s' replaces '%s'", option->name, optarg,
			 *earlier);
	*earlier = optarg;
}

/* False if no option comes next. */
static bool take_option(struct parser *parser, int argc, char **argv)
{
	const char *typed = argv[optind];
	int key = getopt_long(argc, argv, parser->shorts, parser->longs, NULL);
	char valid[512] = "";

	if (key == -1)
		return false;
	for (int i = 0; i < parser->count; i++) {
		if (key == parser->longs[i].val) {
			apply(parser->options[i]);
			note_repeat(parser->options[i], &parser->values[i]);
			return true;
		}
		pp_append(valid, sizeof(valid), "%s--%s", i ? ", " : "", parser->longs[i].name);
	}
	if (key == ':')
		die("%s needs a value; see 'peerprobe %s --help'", typed, argv[0]);
	if (optopt && !strncmp(typed, "--", 2))
		die("%s takes no value; leave out the '='", typed);
	die("unknown option '%s' for %s; choose from: %s", typed, argv[0], valid);
}

struct invocation *parse_options(const struct pp_command *command, int argc, char **argv)
{
	struct parser parser = { .shorts = "+:" };
	bool only_operands = false;

	add_options(&parser, command->options);
	add_options(&parser, common_options);
	call.output.from_saved = command->operands == PP_OPERAND_REPORTS;
	/* They move down over the options that have been read. */
	call.operands = argv + 1;
	while (optind < argc && !call.wants_help) {
		if ((!only_operands && take_option(&parser, argc, argv)) || optind == argc)
			continue;
		if (command->operands == PP_NO_OPERANDS)
			die("unexpected argument '%s'; see 'peerprobe %s --help'", argv[optind],
			    argv[0]);
		only_operands |= command->operands == PP_OPERAND_PROGRAM ||
				 !strcmp(argv[optind - 1], "--");
		call.operands[call.operand_count++] = argv[optind++];
	}
	call.operands[call.operand_count] = NULL;
	return &call;
}
