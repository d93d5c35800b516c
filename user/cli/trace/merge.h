/* SPDX-License-Identifier: MIT */
#ifndef PP_MERGE_H
#define PP_MERGE_H

#include "report/report.h"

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

#endif
