// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include "base/wording.h"
#include "cli/commands.h"
#include "cli/input.h"

/* Merge the first run with those in the other operands. */
static json_object *load_and_merge(const struct invocation *call, struct pp_saved_run first)
{
	json_object *reports = pp_new_array(), *merged;

	for (int i = 0; i < call->operand_count; i++) {
		struct pp_saved_run run = i ? input_load(call, call->operands[i]) : first;

		if (!run.command->merge || run.command != first.command)
			die("%s is a report of %s, and only traces merge; give one file, or use %s",
			    run.file, run.command->name, "'peerprobe diff'");
		pp_push_shared(reports, run.report);
		json_object_put(run.report);
		if (pp_json_losses())
			die("%s", pp_strerror(-ENOMEM));
	}
	if (first.command->merge(reports, &merged))
		die("%s", pp_json_losses() ? pp_strerror(-ENOMEM) : peerprobe_error());
	json_object_put(reports);
	return merged;
}

static int report_main(struct invocation *call)
{
	struct pp_saved_run run;

	if (!call->operand_count)
		die("say which saved run, as in 'peerprobe report run.json'");
	output_prepare(&call->output);
	run = input_load(call, call->operands[0]);
	if (call->operand_count > 1)
		run.report = load_and_merge(call, run);
	return command_finish(run.command, &call->output, run.report);
}

const struct pp_command pp_report_command = {
	.name = "report",
	.summary = "show saved runs as text, KTAP, JUnit or HTML",
	.description = "Show a saved run in any format, or merge the traces of a job's ranks. A "
		       "file named '-' is standard input.",
	.notes = "The exit status is 1 if the run failed or is incomplete, and 4 if it skipped "
		 "everything.",
	.operands = PP_OPERAND_REPORTS,
	.operand_usage = "RUN.json...",
	.main = report_main,
};
