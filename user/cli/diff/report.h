/* SPDX-License-Identifier: MIT */
#ifndef PP_COMPARE_H
#define PP_COMPARE_H

#include "report/report.h"

struct pp_saved_run {
	const char *file;
	json_object *report;
};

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

#endif
