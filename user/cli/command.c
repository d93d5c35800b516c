// SPDX-License-Identifier: MIT
#include <string.h>

#include "command.h"
#include "report/cases.h"

const struct pp_command *command_named(const struct pp_command *const *commands, const char *name)
{
	while (*commands && strcmp((*commands)->name, name) != 0)
		commands++;
	return *commands;
}

int command_finish(const struct pp_command *command, const struct output *output,
		   json_object *report)
{
	json_object *cases = pp_report_cases(&command->report, report);
	struct pp_totals totals = pp_totals_of(cases);
	int status = totals.failed ?
			     PP_EXIT_FAIL :
			     (totals.passed || totals.xfailed ? PP_EXIT_PASS : PP_EXIT_SKIP);

	output_write(output, &command->report, report);
	if (!pp_get_flag(report, "complete"))
		status = PP_EXIT_FAIL;
	else if (command->status)
		status = command->status(report, status);
	json_object_put(cases);
	json_object_put(report);
	return status;
}
