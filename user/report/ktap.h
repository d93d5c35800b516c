/* SPDX-License-Identifier: MIT */
/* The parts of KTAP, for a run that shows its results as they come. */
#ifndef PP_KTAP_H
#define PP_KTAP_H

#include "report.h"

void pp_ktap_start(struct pp_page *page, json_object *report, struct pp_optional planned);
void pp_ktap_plan(struct pp_page *page, size_t count);
void pp_ktap_result(struct pp_page *page, json_object *result, size_t number);
/* What a result says, as diagnostics and not as a verdict. */
void pp_ktap_remark_on(struct pp_page *page, json_object *result);
/* @totals are of the results that were printed. */
void pp_ktap_end(struct pp_page *page, json_object *report, struct pp_totals totals,
		 bool with_plan);

#endif
