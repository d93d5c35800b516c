/* SPDX-License-Identifier: MIT */
#ifndef PP_TRACE_REPORT_H
#define PP_TRACE_REPORT_H

#include "report/report.h"
#include "trace/reach.h"

/* @status is the program's, as a shell would give it. */
json_object *pp_trace_report(const struct pp_trace_owner *owner, char *const *program, int status);

/* Was a registration, an import or a CPU mapping judged? It takes one of "ranks" too. */
bool pp_trace_judged_any(json_object *summary);

/* Without findings, would this be a pass? Not if nothing was judged, or a process went unseen. */
bool pp_trace_is_conclusive(json_object *summary);

/**
 * pp_trace_merge() - make one report of the traces of a job
 * @traces: an array of one or more trace reports, merged or not; borrowed, and sorted here
 * @merged: set on success; the caller frees it with json_object_put()
 *
 * The result does not depend on the order of @traces.
 *
 * Return: 0, -EEXIST if one trace is there twice, or -ENOMEM.
 */
int pp_trace_merge(json_object *traces, json_object **merged);

extern const struct pp_schema pp_trace_schema[];
void pp_trace_cases(json_object *cases, json_object *report);
void pp_trace_text(struct pp_page *page, json_object *report);
void pp_trace_summary(struct pp_page *page, json_object *report);

#endif
