// SPDX-License-Identifier: MIT
/* checkpatch: SPLIT_STRING, since help comes in whole paragraphs. */
#include <string.h>

#include "base/wording.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "cli/journal.h"
#include "fleet.h"

static void need_same_command(struct pp_saved_run run, struct pp_saved_run first)
{
	if (!run.command->merge && strcmp(run.command->name, "check") != 0)
		die("%s is a report of %s, and only traces and checks merge; give one file, or use %s",
		    run.file, run.command->name, "'peerprobe diff'");
	if (run.command != first.command)
		die("%s is a report of %s, and %s of %s; merge one kind at a time", first.file,
		    first.command->name, run.file, run.command->name);
}

/* A glob finds both a report and its journal, and reading the report has seen to both. */
static bool is_journal_of_another(const struct invocation *call, const char *path)
{
	for (int i = 0; i < call->operand_count; i++) {
		size_t length = strlen(call->operands[i]);

		if (!strncmp(path, call->operands[i], length) &&
		    !strcmp(path + length, JOURNAL_SUFFIX))
			return true;
	}
	return false;
}

static json_object *load_fleet(const struct invocation *call, struct pp_saved_run first)
{
	json_object *fleet = pp_fleet_create();

	for (int i = 0; i < call->operand_count; i++) {
		struct pp_saved_run run = i ? input_load(call, call->operands[i]) : first;

		need_same_command(run, first);
		if (!is_journal_of_another(call, call->operands[i]))
			pp_fleet_add(fleet, run.report, run.file);
		json_object_put(run.report);
	}
	pp_fleet_finish(fleet);
	return fleet;
}

/* Merge the first run with those in the other operands. */
static json_object *load_and_merge(const struct invocation *call, struct pp_saved_run first)
{
	json_object *reports = pp_new_array(), *merged;

	for (int i = 0; i < call->operand_count; i++) {
		struct pp_saved_run run = i ? input_load(call, call->operands[i]) : first;

		need_same_command(run, first);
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
	if (call->operand_count > 1 && !run.command->merge)
		return command_finish(&pp_report_command, &call->output, load_fleet(call, run));
	if (call->operand_count > 1)
		run.report = load_and_merge(call, run);
	return command_finish(run.command, &call->output, run.report);
}

const struct pp_command pp_report_command = {
	.name = "report",
	.summary = "show saved runs as text, KTAP, JUnit or HTML",
	.description = "Show a saved run in any format, or the journal of one that never ended. "
		       "Several checks make one table of machines, and the traces of a job's ranks "
		       "merge too. A file named '-' is standard input.",
	.notes = "The exit status is 1 if the run failed or is incomplete, and 4 if it skipped "
		 "everything.",
	.operands = PP_OPERAND_REPORTS,
	.operand_usage = "RUN.json...",
	.main = report_main,
	.report = { pp_fleet_schema, .text = pp_fleet_text,
		    .html = { pp_fleet_summary, pp_fleet_pictures } },
};
