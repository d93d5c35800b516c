/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_REPORT_H
#define PP_CHECK_REPORT_H

#include "harness/check.h"
#include "report/report.h"

/*
 * A report of the check's devices, with empty lists of candidates. Its only results are about a
 * missing GPU, or peers that cannot move data. @check is NULL if none could be set up.
 */
json_object *pp_check_report_create(const struct pp_check *check);
void pp_check_report_add(json_object *report, const struct pp_result *result);
/* The same item, on its own. Free it with json_object_put(). */
json_object *pp_check_report_result(const struct pp_result *result);
/* Add the notes and the summary that the results call for. */
void pp_check_report_finish(json_object *report);

extern const struct pp_schema pp_check_schema[];
void pp_check_text(struct pp_page *page, json_object *report);
void pp_check_summary(struct pp_page *page, json_object *report);
void pp_check_matrix(struct pp_page *page, json_object *report);

#endif
