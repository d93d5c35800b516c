/* SPDX-License-Identifier: MIT */
/*
 * KTAP as the results come. A file is replaced by the whole report at the end, as usual. Any other
 * target has only this stream.
 */
#ifndef PP_CLI_LIVE_H
#define PP_CLI_LIVE_H

#include "output.h"

/* All zeros is none. */
struct live {
	struct live_target {
		struct output_target *target;
		int fd;
		bool is_borrowed;
	} targets[MAX_OUTPUTS];
	size_t count;
	struct pp_optional planned;
	bool verdicts_wait; /* since a later result may replace an earlier one */
	json_object *shown; /* by name */
	struct pp_totals totals;
};

/* If @planned is not known, the plan line comes last. */
void live_start(struct live *live, struct output *output, json_object *report,
		struct pp_optional planned, bool verdicts_wait);
void live_result(struct live *live, json_object *result);
PP_PRINTF(2, 3) void live_remark(struct live *live, const char *format, ...);

/* Show whatever of the finished @report has not been shown. */
void live_finish(struct live *live, json_object *report);

#endif
