/* SPDX-License-Identifier: MIT */
#ifndef PP_SCHEMA_H
#define PP_SCHEMA_H

#include "report.h"

#define PP_HOW_TO_SAVE "save a run with '-o run.json'"

/* The keys of a result or a finding. */
extern const struct pp_schema pp_result_schema[];

/*
 * See that a document is a report in a format that this release reads, and then that it has the
 * shape that its command gives it. Unknown keys are allowed, since later releases add some.
 * Both return 0, or -EINVAL with a message that names the first key that is missing or wrong.
 */
int pp_report_validate_head(json_object *report);
int pp_report_validate(const struct pp_report_ops *ops, json_object *report);

#endif
