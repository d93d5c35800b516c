/* SPDX-License-Identifier: MIT */
/* A case has one result however often it runs: the first of its worst outcome, with counts. */
#ifndef PP_CHECK_SOAK_H
#define PP_CHECK_SOAK_H

#include "report/report.h"

/*
 * Fold @result into @results. @places has the index of each name there. @round is 0 unless this is
 * a soak. True if @result is now the one that stands for its case.
 */
bool soak_fold(json_object *results, json_object *places, json_object *result, uint64_t round);

/* Tell of the cases whose passes would hide their skips. */
void soak_note_skips(json_object *report);

void soak_print(struct pp_page *page, json_object *report);

#endif
