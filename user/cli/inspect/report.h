/* SPDX-License-Identifier: MIT */
#ifndef PP_INSPECT_REPORT_H
#define PP_INSPECT_REPORT_H

#include "inspect.h"
#include "process.h"
#include "report/report.h"

/* @distance is the peer's from the GPU. @bar_start is of the BAR that the offset lies in. */
json_object *pp_inspect_report(const struct pp_inspection *inspection, int distance,
			       uint64_t bar_start);
json_object *pp_process_report(int pid, const struct pp_held_dmabuf *list, size_t count);

extern const struct pp_schema pp_inspect_schema[];
void pp_inspect_cases(json_object *cases, json_object *report);
void pp_inspect_text(struct pp_page *page, json_object *report);

#endif
