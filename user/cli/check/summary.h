/* SPDX-License-Identifier: MIT */
/* What a check's report says of the run as a whole, from its results alone. */
#ifndef PP_CHECK_SUMMARY_H
#define PP_CHECK_SUMMARY_H

#include "report/report.h"

/* Add the notes, the gate and the summary that the results call for. */
void pp_check_report_finish(json_object *report);

/* The same for a report that was read from a journal, with the failure that it never ended. */
void pp_check_report_recover(json_object *report);

/* The result "run", for @finding that ended it. It names the case at hand. The caller frees it. */
json_object *pp_check_report_bad_end(json_object *report, const struct pp_finding *finding);

#endif
