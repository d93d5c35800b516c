// SPDX-License-Identifier: MIT
#include <string.h>

#include "base/wording.h"
#include "destination.h"
#include "input.h"
#include "report/load.h"
#include "report/schema.h"

static int validate(const struct invocation *call, struct pp_saved_run *run)
{
	const char *name = pp_get_text(run->report, "command");

	run->command = command_named(call->commands, name);
	if (!run->command || !run->command->report.text)
		return pp_fail(
			-EINVAL,
			"it is a report of '%.40s', a command that this peerprobe lacks; use a newer peerprobe",
			name);
	return pp_report_validate(&run->command->report, run->report);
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

struct pp_saved_run input_load(const struct invocation *call, const char *path)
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
