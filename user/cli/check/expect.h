/* SPDX-License-Identifier: MIT */
/* Failures that the user knows of: each has a "glob", a "reason" and the "line" of its file. */
#ifndef PP_CHECK_EXPECT_H
#define PP_CHECK_EXPECT_H

#include "report/json.h"

/* Add those of a file to the array. Returns 0, or a negative errno with a message. */
int expect_load(json_object *expectations, const char *path);

/* Give @result its "expected", if one of them is about it. */
void expect_apply(json_object *expectations, json_object *result);

/*
 * Give a case that was skipped for a failed read the "expected" of the last failure. Call it for
 * each result, with a @memory that starts as an empty object.
 */
void expect_follow(json_object *memory, json_object *result);

/* Tell of the globs that no result fitted, since they may be mistyped. */
void expect_note_unused(json_object *expectations, json_object *notes);

#endif
