/* SPDX-License-Identifier: MIT */
#ifndef PP_LOAD_H
#define PP_LOAD_H

#include "report.h"

#define PP_MAX_REPORT_SIZE (64 * MIB)
#define PP_MAX_REPORT_DEPTH 32
/* In memory an object takes hundreds of bytes, however few it has in the file. */
#define PP_MAX_REPORT_CONTAINERS 250000
#define PP_MAX_REPORT_VALUES 4000000

/**
 * pp_report_load() - read a saved report, or the journal of one, which keeps PP_JOURNAL_KEY
 * @path: a file or a pipe, or "-" for standard input
 * @report: set on success; the caller frees it with json_object_put()
 *
 * Return: 0; -E2BIG beyond a limit; -EINVAL if it is cut short, damaged or no report of ours;
 * -ENOMEM; or the errno of reading it. The keys of the report's own command are not
 * yet validated.
 */
int pp_report_load(const char *path, json_object **report);

/* The text of any file, as UTF-8. Returns as that does. The caller frees @text either way. */
int pp_text_load(const char *path, char **text);

/* 0 if the JSON in @text is within the limits above, or else -E2BIG with a message. */
int pp_report_check_limits(const char *text);

#endif
