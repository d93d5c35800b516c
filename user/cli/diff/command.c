// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include "cli/commands.h"
#include "report.h"

static bool common;

static const struct pp_option options[] = {
	{ "common", NULL,
	  "Ignore the cases and ranks that only one run has, unless they fail in the later "
	  "run, and allow a later trace to be shorter.",
	  .flag = &common },
	{}
};

static int diff_main(struct invocation *call)
{
	struct pp_saved_run before, after;
	json_object *diff;

	if (call->operand_count != 2)
		die("give two saved runs, not %d, as in 'peerprobe diff good.json new.json'",
		    call->operand_count);
	output_prepare(&call->output);

	before = input_load(call, call->operands[0]);
	after = input_load(call, call->operands[1]);
	if (before.command != after.command)
		die("%s is a report of %s, and %s of %s; compare two reports of the same command",
		    before.file, before.command->name, after.file, after.command->name);

	diff = pp_compare(before, after, common);
	json_object_put(before.report);
	json_object_put(after.report);
	return command_finish(&pp_diff_command, &call->output, diff);
}

const struct pp_command pp_diff_command = {
	.name = "diff",
	.summary = "show what changed between two saved runs",
	.description = "Show what changed between two saved runs: verdicts, placement, offsets "
		       "and the machine.",
	.notes = "The exit status is 1 on a regression: a new failure, a case that passed and is "
		 "now skipped, not run, or no longer peer-to-peer, or a trace that proves less or "
		 "has lost a rank. An incomplete second run is one too. The status is 4 if the "
		 "runs have no case in common, or if nothing regressed but the first run is "
		 "incomplete or the second skipped all that they share.",
	.options = options,
	.operands = PP_OPERAND_REPORTS,
	.operand_usage = "BEFORE.json AFTER.json",
	.main = diff_main,
	.report = { pp_diff_schema, pp_diff_cases, pp_diff_text },
	.status = pp_diff_status,
};
