/* SPDX-License-Identifier: MIT */
/* How much of the card a sweep has verified, and where it failed. */
#ifndef PP_CHECK_COVERAGE_H
#define PP_CHECK_COVERAGE_H

#include "report/report.h"

/* Fill in the report's "sweep" from its results, if it has one. */
void coverage_finish(json_object *report);
void coverage_print(struct pp_page *page, json_object *report);

#endif
