/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_REPORT_H
#define PP_CHECK_REPORT_H

#include "harness/check.h"
#include "result_json.h"

/*
 * A report of the check's devices, with empty lists of candidates. Its only results are about a
 * missing GPU, or peers that cannot move data. @check is NULL if none could be set up.
 */
json_object *pp_check_report_create(const struct pp_check *check);

extern const struct pp_schema pp_check_schema[];
void pp_check_text(struct pp_page *page, json_object *report);
void pp_check_summary(struct pp_page *page, json_object *report);
void pp_check_matrix(struct pp_page *page, json_object *report);

#endif
