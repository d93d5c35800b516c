/* SPDX-License-Identifier: MIT */
/* For each GPU that moved another's memory: what Level Zero promised, and what happened. */
#ifndef PP_CHECK_PAIRS_H
#define PP_CHECK_PAIRS_H

#include "judge/route.h"
#include "report/report.h"

void pp_pairs_add(json_object *report, const struct pp_route *route);
/* Give each pair its outcome, from the results. */
void pp_pairs_finish(json_object *report);

extern const struct pp_schema pp_pair_schema[];
void pp_pairs_print(struct pp_page *page, json_object *report);

#endif
