/* SPDX-License-Identifier: MIT */
/* One case of a check, as its report has it. Free both with json_object_put(). */
#ifndef PP_CHECK_RESULT_JSON_H
#define PP_CHECK_RESULT_JSON_H

#include "harness/result.h"
#include "report/report.h"

json_object *pp_check_report_result(const struct pp_result *result);
/* The little that is known when it begins. */
json_object *pp_check_report_running(const struct pp_result *result);

#endif
