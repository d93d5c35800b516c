/* SPDX-License-Identifier: MIT */
/* Any report as a list of named verdicts, which is what KTAP, JUnit and a comparison take. */
#ifndef PP_CASES_H
#define PP_CASES_H

#include "report.h"

/**
 * pp_report_cases() - list a report's verdicts
 * @report: borrowed
 *
 * Each item has a result's keys, and a name that is stable between runs. One with "repeat" is
 * a finding like an earlier one, and its name depends on how many came before.
 *
 * Return: an array that the caller frees with json_object_put(), or NULL if out of memory.
 */
json_object *pp_report_cases(json_object *report);

/* As an exit status. An incomplete run has failed. */
enum pp_exit_status pp_report_status(json_object *report);

#endif
