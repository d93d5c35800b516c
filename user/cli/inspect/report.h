/* SPDX-License-Identifier: MIT */
#ifndef PP_INSPECT_REPORT_H
#define PP_INSPECT_REPORT_H

#include "inspect.h"
#include "process.h"
#include "report/report.h"

json_object *pp_inspect_report(const struct pp_inspection *inspection);
json_object *pp_process_report(int pid, const struct pp_held_dmabuf *list, size_t count);

#endif
