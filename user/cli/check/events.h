/* SPDX-License-Identifier: MIT */
/* What the kernel logged during a check, as the report has it under "kernel_log". */
#ifndef PP_CHECK_EVENTS_H
#define PP_CHECK_EVENTS_H

#include "report/json.h"

/*
 * If @line tells of an event, count it in @report, as one of the case that is running. It is also
 * kept in @waiting until its case has a result. Returns the event if the report lists it.
 */
json_object *events_take(json_object *report, json_object *waiting, const char *line,
			 uint64_t time_ns);

/* Move the waiting events of @result's case to it. One of our devices makes it a failure. */
void events_attach(json_object *waiting, json_object *result);

/* Empty @waiting. Returns a failure, for the caller to free, if an event there was ours. */
json_object *events_of_no_result(json_object *waiting);

/* Does the report list a PCIe error of that function? */
bool events_have_pcie_error(json_object *report, const char *address);

/* Tell of the events that failed no case. */
void events_note_others(json_object *report);

#endif
