/* SPDX-License-Identifier: MIT */
#ifndef PP_DOCTOR_REPORT_H
#define PP_DOCTOR_REPORT_H

#include "diagnosis.h"
#include "report/report.h"

/* Documentation/doctor.rst has the keys. Free it with json_object_put(). NULL if out of memory. */
json_object *pp_doctor_report(const struct pp_diagnosis *diagnosis);

/* Add to @nodes the PCI tree that holds @gpu and its peers, from the top down. */
void pp_doctor_put_tree(json_object *nodes, const struct pp_diagnosis *diagnosis,
			const struct pp_gpu_facts *gpu);

extern const struct pp_schema pp_doctor_schema[];
void pp_doctor_text(struct pp_page *page, json_object *report);

#endif
