/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_COLLECT_H
#define PP_CHECK_COLLECT_H

#include "recorder.h"

enum collected {
	COLLECTED_ALL,
	COLLECTED_PART, /* it was stopped, or came to a bad end, which is then its last result */
	COLLECTED_NO_GPU, /* all, but there was no GPU to test */
};

/* Says whether a runner must leave some of a soak's time to another. */
typedef bool shares_time_fn(json_object *report);

/**
 * collect_results() - start a runner, and record what it sends
 * @request: What to check.
 * @recorder: Has a report afterwards, unless this fails.
 * @shares_time: Optional.
 *
 * Return: an enum collected, or a negative errno with a message if the check cannot be set up.
 */
int collect_results(const struct check_request *request, struct recorder *recorder,
		    shares_time_fn *shares_time);

#endif
