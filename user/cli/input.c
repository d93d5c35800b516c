// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/wording.h"
#include "destination.h"
#include "input.h"
#include "journal.h"
#include "report/load.h"
#include "report/replay.h"
#include "report/schema.h"

static int validate(const struct invocation *call, struct pp_saved_run *run)
{
	const char *name = pp_get_text(run->report, "command");
	int err;

	run->command = command_named(call->commands, name);
	if (!run->command || !run->command->report.text)
		return pp_fail(
			-EINVAL,
			"it is a report of '%.40s', a command that this peerprobe lacks; use a newer peerprobe",
			name);
	err = pp_report_validate(&run->command->report, run->report);
	if (err)
		return err;
	if (pp_get(run->report, PP_JOURNAL_KEY) && run->command->recover) {
		json_object_object_del(run->report, PP_JOURNAL_KEY);
		run->command->recover(run->report);
	}
	return 0;
}

static void protect(const struct output *output, const char *path)
{
	const char *input = strcmp(path, "-") ? path : "/dev/stdin";

	for (size_t i = 0; i < output->count; i++) {
		const char *target = output->targets[i].path;

		if (destination_is_file(target) && destination_same(target, input))
			die("-o %s would replace a report that is being read; choose another name",
			    target);
	}
}

static struct pp_saved_run load(const struct invocation *call, const char *path)
{
	struct pp_saved_run run = { path };
	const char *name = strcmp(path, "-") ? path : "standard input";
	int err;

	protect(&call->output, path);
	err = pp_report_load(path, &run.report) ?: validate(call, &run);
	if (pp_json_losses())
		err = -ENOMEM;
	if (pp_is_exhaustion(err))
		die("cannot load %.250s: %s", name, pp_strerror(err));
	if (err)
		die("%.250s: %s", name, peerprobe_error());
	return run;
}

static bool is_as_new(json_object *report, json_object *other)
{
	int order = strcmp(pp_get_text(report, "date"), pp_get_text(other, "date"));

	/* Within a second, only the very same run is. */
	return order > 0 || (!order && pp_same_value(report, other, "seed"));
}

/* Otherwise last night's pass would stand for a machine that has hung since. */
struct pp_saved_run input_load(const struct invocation *call, const char *path)
{
	char journal[PATH_MAX + sizeof(JOURNAL_SUFFIX)];
	struct pp_saved_run run = {}, unfinished;

	snprintf(journal, sizeof(journal), "%s" JOURNAL_SUFFIX, path);
	if (!strcmp(path, "-") || access(journal, F_OK))
		return load(call, path);
	unfinished = load(call, journal);
	if (!access(path, F_OK))
		run = load(call, path);
	if (run.report && is_as_new(run.report, unfinished.report)) {
		json_object_put(unfinished.report);
		return run;
	}
	complain("the last run to %.250s has not ended, so its journal is read instead", path);
	json_object_put(run.report);
	unfinished.file = path;
	return unfinished;
}
