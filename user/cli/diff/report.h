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

extern const struct pp_schema pp_diff_schema[];
void pp_diff_cases(json_object *cases, json_object *report);
void pp_diff_text(struct pp_page *page, json_object *report);

#endif
