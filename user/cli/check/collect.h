/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_COLLECT_H
#define PP_CHECK_COLLECT_H

#include "cli/progress.h"
#include "report.h"

/**
 * collect_results() - start a runner, and make a report of what it sends
 * @wanted: What to check.
 * @progress: Is told of each result.
 * @report: Receives a report that pp_check_report_finish() is still to finish. If the runner or
 *	its GPU came to a bad end, it is incomplete, and its last result is that failure.
 *
 * Return: 0, or a negative errno with a message if the check cannot be set up.
 */
int collect_results(const struct pp_check_options *wanted, struct progress *progress,
		    json_object **report);

#endif
