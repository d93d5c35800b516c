/* SPDX-License-Identifier: MIT */
#ifndef PP_DIFF_REPORT_H
#define PP_DIFF_REPORT_H

#include "cli/input.h"

/**
 * pp_compare() - find what changed between two runs
 * @before: the baseline; borrowed
 * @after: a run of the same subcommand; borrowed
 * @common: leave out the cases that only one of them has, unless they fail in @after
 *
 * Return: a report of "diff", in which a regression is a change whose verdict is "fail". The
 * caller frees it with json_object_put(). NULL if out of memory.
 */
json_object *pp_compare(struct pp_saved_run before, struct pp_saved_run after, bool common);

/**
 * pp_diff_add_extras() - add what a run proves beyond its verdicts
 * @cases: its cases by name
 * @report: the run; borrowed
 * @other: the run that it is compared with; borrowed
 *
 * A case that is "extra" is not enough to make two runs comparable. One with a "count" may also
 * have "others", for those that it could have counted, or be "steady" from run to run.
 */
void pp_diff_add_extras(json_object *cases, json_object *report, json_object *other);

int pp_diff_status(json_object *report, int by_cases);
extern const struct pp_schema pp_diff_schema[];
void pp_diff_cases(json_object *cases, json_object *report);
void pp_diff_text(struct pp_page *page, json_object *report);

/* Give @after, which has cases by name, one for each of the CPU's in @before that it took over. */
void pp_diff_add_successors(json_object *before, json_object *after);
bool pp_diff_is_by_device(json_object *result);

#endif
