// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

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

/* The report is NULL after an error. */
static int open_run(const struct invocation *call, const char *path, struct pp_saved_run *run)
{
	const char *name = strcmp(path, "-") ? path : "standard input";
	int err;

	protect(&call->output, path);
	*run = (struct pp_saved_run){ path };
	err = pp_report_load(path, &run->report) ?: validate(call, run);
	if (pp_json_losses())
		err = -ENOMEM;
	if (pp_is_exhaustion(err))
		die("cannot load %.250s: %s", name, pp_strerror(err));
	if (!err)
		return 0;
	json_object_put(run->report);
	run->report = NULL;
	return pp_fail(err, "%.250s: %s", name, peerprobe_error());
}

/* Otherwise last night's pass would stand for a machine that has hung since. */
int input_try_load(const struct invocation *call, const char *path, struct pp_saved_run *run)
{
	/* Which is the later cannot be told, since a clock may step back. */
	static const char *const same_run[] = { "date", "seed", NULL };
	char journal[PATH_MAX + sizeof(JOURNAL_SUFFIX)];
	struct pp_saved_run ended;
	struct stat status;
	int err;

	snprintf(journal, sizeof(journal), "%s" JOURNAL_SUFFIX, path);
	if (!strcmp(path, "-") || stat(journal, &status))
		return open_run(call, path, run);
	open_run(call, path, &ended);
	err = open_run(call, journal, run);
	run->file = path;
	if (!err && ended.report && pp_same_values(ended.report, run->report, same_run)) {
		json_object_put(run->report);
		*run = ended;
		return 0;
	}
	json_object_put(ended.report);
	if (!status.st_size)
		return pp_fail(
			-EINVAL,
			"%.250s is empty, so the last run saved nothing; remove it to read an older report",
			journal);
	if (!err)
		complain("a run to %.250s has not ended, so its journal is read instead", path);
	return err;
}

struct pp_saved_run input_load(const struct invocation *call, const char *path)
{
	struct pp_saved_run run;

	if (input_try_load(call, path, &run))
		die("%s", peerprobe_error());
	return run;
}
