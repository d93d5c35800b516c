/* SPDX-License-Identifier: MIT */
#ifndef PP_SCHEMA_H
#define PP_SCHEMA_H

#include "report.h"

#define PP_HOW_TO_SAVE "save a run with '-o run.json'"

/**
 * pp_report_validate() - see that a document has the shape of a report
 * @report: any JSON; borrowed
 *
 * Keys that this release does not know are allowed, since later ones add some.
 *
 * Return: 0, or -EINVAL with a message that names the first key that is missing or wrong.
 */
int pp_report_validate(json_object *report);

#endif
