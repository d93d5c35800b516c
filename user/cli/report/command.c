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
		die("%s is a report of %s, and only traces and checks merge; %s", run.file,
		    run.command->name, "give one file, or use 'peerprobe diff'");
	if (run.command != first.command)
		die("%s is a report of %s, and %s of %s; merge one kind at a time", first.file,
		    first.command->name, run.file, run.command->name);
}

static bool has_operand(const struct invocation *call, const char *path, const char *suffix)
{
	for (int i = 0; i < call->operand_count; i++) {
		size_t length = strlen(call->operands[i]);

		if (!strncmp(path, call->operands[i], length) && !strcmp(path + length, suffix))
			return true;
	}
	return false;
}

/* A glob finds a report together with its journals, and they are all of one machine. */
static bool is_covered(const struct invocation *call, const char *path, json_object *fleet)
{
	bool is_old = has_operand(call, path, JOURNAL_SUFFIX JOURNAL_OLD) ||
		      (strstr(path, JOURNAL_SUFFIX JOURNAL_OLD) &&
		       has_operand(call, path, JOURNAL_OLD));

	if (is_old)
		pp_push_text(pp_get(fleet, "notes"), "%s is of an earlier run, which never ended",
			     path);
	return is_old || has_operand(call, path, JOURNAL_SUFFIX);
}

/* A crash may leave a machine's file damaged, and that must not cost the table of the others. */
static bool load_next(const struct invocation *call, int *next, json_object *fleet,
		      struct pp_saved_run *run)
{
	while (*next < call->operand_count) {
		const char *path = call->operands[(*next)++];
		int err = is_covered(call, path, fleet) ? 1 : input_try_load(call, path, run);

		if (!err)
			return true;
		if (err == -EINVAL)
			pp_fleet_add_unreadable(fleet, path, peerprobe_error());
		else if (err < 0)
			die("%s", peerprobe_error());
	}
	return false;
}

static void need_all_readable(json_object *fleet)
{
	json_object *unreadable = pp_item(pp_get(fleet, "results"), 0);

	if (unreadable)
		die("%s", pp_get_text(unreadable, "reason"));
}

static int merge(const struct invocation *call)
{
	json_object *fleet = pp_fleet_create(), *reports = pp_new_array(), *merged = NULL;
	struct pp_saved_run first = {}, run;

	for (int next = 0; load_next(call, &next, fleet, &run); json_object_put(run.report)) {
		first = first.command ? first : run;
		need_same_command(run, first);
		if (run.command->merge)
			pp_push_shared(reports, run.report);
		else
			pp_fleet_add(fleet, run.report, run.file);
	}
	if (pp_json_losses())
		die("%s", pp_strerror(-ENOMEM));
	if (first.command && !first.command->merge) {
		json_object_put(reports);
		pp_fleet_finish(fleet);
		return command_finish(&pp_report_command, &call->output, fleet);
	}

	need_all_readable(fleet);
	if (!first.command || first.command->merge(reports, &merged))
		die("%s", pp_json_losses() ? pp_strerror(-ENOMEM) : peerprobe_error());
	json_object_put(fleet);
	json_object_put(reports);
	return command_finish(first.command, &call->output, merged);
}

static int report_main(struct invocation *call)
{
	struct pp_saved_run run;

	if (!call->operand_count)
		die("say which saved run, as in 'peerprobe report run.json'");
	output_prepare(&call->output);
	if (call->operand_count > 1)
		return merge(call);
	run = input_load(call, call->operands[0]);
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
