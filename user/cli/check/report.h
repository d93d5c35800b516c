/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_REPORT_H
#define PP_CHECK_REPORT_H

#include "harness/check.h"
#include "report/report.h"

/* A report of the check's devices, with no results yet. */
json_object *pp_check_report_create(const struct pp_check *check);
void pp_check_report_add(json_object *report, const struct pp_result *result);
/* Add the notes and the summary. */
void pp_check_report_finish(json_object *report, const struct pp_check *check);

/* A finished report in which the whole check is one skip. */
json_object *pp_check_report_skipped(const char *reason);

#endif
