/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_REPORT_H
#define PP_CHECK_REPORT_H

#include "harness/check.h"
#include "report/report.h"

/* A report of the check's devices, with no results yet, and empty lists of candidates. */
json_object *pp_check_report_create(const struct pp_check *check);
void pp_check_report_add(json_object *report, const struct pp_result *result);
/* Add the notes and the summary. */
void pp_check_report_finish(json_object *report, const struct pp_check *check);

/* A finished report in which the whole check is one skip. */
json_object *pp_check_report_skipped(const char *reason);

extern const struct pp_schema pp_check_schema[];
void pp_check_text(struct pp_page *page, json_object *report);
void pp_check_summary(struct pp_page *page, json_object *report);
void pp_check_matrix(struct pp_page *page, json_object *report);

#endif
