/* SPDX-License-Identifier: MIT */
/* The PCIe functions from each device of a check up to its root port, in the report's "links". */
#ifndef PP_CHECK_LINKS_H
#define PP_CHECK_LINKS_H

#include "report/report.h"

/* @root is the directory that stands for "/", or "". */
void links_read_before(const char *root, json_object *report);
void links_read_after(const char *root, json_object *report);

/*
 * Note each link whose speed or width has changed. Returns a failure, for the caller to free, if
 * an AER counter rose and the kernel's log has not told of that already.
 */
json_object *links_judge(json_object *report);

void links_print(struct pp_page *page, json_object *report);

#endif
