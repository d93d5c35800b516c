/* SPDX-License-Identifier: MIT */
#ifndef PP_BENCH_REPORT_H
#define PP_BENCH_REPORT_H

#include "bench.h"
#include "report/report.h"

/* @stand is NULL if no peer took part. NULL if out of memory. */
json_object *pp_bench_report(const struct pp_bench *bench, uint64_t size,
			     const struct pp_stand *stand);

extern const struct pp_schema pp_bench_schema[];
void pp_bench_cases(json_object *cases, json_object *report);
void pp_bench_text(struct pp_page *page, json_object *report);
void pp_bench_plots(struct pp_page *page, json_object *report);

#endif
