/* SPDX-License-Identifier: MIT */
/* Any report as a list of named verdicts, which is what KTAP, JUnit and a comparison take. */
#ifndef PP_CASES_H
#define PP_CASES_H

#include "report.h"

/**
 * pp_report_cases() - list a report's verdicts
 * @ops: those of the command that wrote it
 * @report: borrowed
 *
 * Each item has a result's keys, and a name that is stable between runs. One with "repeat" is
 * a finding like an earlier one, and its name depends on how many came before.
 *
 * Return: an array that the caller frees with json_object_put(), or NULL if out of memory.
 */
json_object *pp_report_cases(const struct pp_report_ops *ops, json_object *report);

/* For the "cases" operation. The first returns the new case, and formats its reason. */
PP_PRINTF(4, 5)
json_object *pp_add_case(json_object *cases, const char *name, const char *verdict,
			 const char *format, ...);
void pp_add_finding_cases(json_object *cases, json_object *findings);

#endif
