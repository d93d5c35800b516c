/* SPDX-License-Identifier: MIT */
/* What a command tells the rest of the program about itself. */
#ifndef PP_CLI_COMMAND_H
#define PP_CLI_COMMAND_H

#include "exit.h"
#include "output.h"

/**
 * struct pp_option - an option, for the parser, --help, the man page and the completion
 * @name: Without its dashes. NULL ends a list of options.
 * @value: What help calls its value, or NULL if it takes none. The completion offers the right
 *	things for FILE, PID, GPU, ADDRESS and PEER, and goes on after each comma in a LIST.
 * @help: Whole sentences.
 * @choices: Optional. The values to complete, ending with NULL.
 * @letter: Optional. Its short form.
 * @repeats: Each use adds to the others, as it does for every LIST.
 * @first: The value that @choice gets for the first of @choices.
 * @flag: Set if the option is given. Each option has just one of this and the members below.
 * @text: Set to its value.
 * @size: Set to its value, which is a number of bytes.
 * @choice: Set to the index of its value in @choices. It may point to an enum.
 * @parse: Called with its value. Returns a negative errno with a message to refuse that.
 */
struct pp_option {
	const char *name;
	const char *value;
	const char *help;
	const char *const *choices;
	char letter;
	bool repeats;
	unsigned int first;
	bool *flag;
	const char **text;
	uint64_t *size;
	unsigned int *choice;
	int (*parse)(const char *value);
};

/* What a command takes besides options. */
enum pp_operands {
	PP_NO_OPERANDS,
	PP_OPERAND_WORDS, /* before, between or after the options */
	PP_OPERAND_REPORTS, /* likewise, the names of saved reports */
	PP_OPERAND_PROGRAM, /* after the options, and with options of its own */
};

/* A command line whose options have been parsed. */
struct invocation {
	const struct pp_command *const *commands; /* all of them, ending with NULL */
	struct output output;
	char **operands; /* ending with NULL */
	int operand_count;
	bool wants_help;
};

/**
 * struct pp_command - one command of the peerprobe program
 * @name: As it is typed, and as its reports have it under "command".
 * @summary: Its line in the list of commands.
 * @description: The paragraph that heads its --help, and its part of the man page.
 * @notes: Optional. The paragraph that follows its options there.
 * @options: Its own, without those that all commands have.
 * @operands: What else it takes.
 * @operand_usage: How the usage line shows that.
 * @words: The choices for PP_OPERAND_WORDS, ending with NULL.
 * @main: Do the work and write the report. Returns the exit status.
 * @report: How its reports are validated and shown. Empty if it has none of its own.
 * @status: Optional. The exit status for a complete report, given that which its cases make.
 * @recover: Optional. Finish a report that was read from its journal.
 * @merge: Optional. Make one report of an array of them. Returns 0 or a negative errno.
 */
struct pp_command {
	const char *name;
	const char *summary;
	const char *description;
	const char *notes;
	const struct pp_option *options;
	enum pp_operands operands;
	const char *operand_usage;
	const char *const *words;
	int (*main)(struct invocation *call);
	struct pp_report_ops report;
	int (*status)(json_object *report, int by_cases);
	void (*recover)(json_object *report);
	int (*merge)(json_object *reports, json_object **merged);
};

/* NULL if none of @commands has that name. */
const struct pp_command *command_named(const struct pp_command *const *commands, const char *name);

/* Write one of @command's reports, and free it. Returns the exit status that the report means. */
int command_finish(const struct pp_command *command, const struct output *output,
		   json_object *report);

#endif
