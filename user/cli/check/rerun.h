/* SPDX-License-Identifier: MIT */
/* The commands that repeat a run, or one of its cases. */
#ifndef PP_CHECK_RERUN_H
#define PP_CHECK_RERUN_H

#include "report/json.h"

/* Whether an option shapes every case, or only says which run and how often. */
enum rerun_scope {
	RERUN_CASE,
	RERUN_RUN,
};

/* Remember an option of this process's command line. @value may be NULL. */
void rerun_keep(enum rerun_scope scope, const char *option, const char *value);

/* Save those in @report, which has its seed. */
void rerun_describe(json_object *report);

/* Give @result the command for the case of this @name and @seed, or for the run if that is NULL. */
void rerun_put(json_object *report, json_object *result, const char *name, int64_t seed);

#endif
