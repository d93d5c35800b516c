/* SPDX-License-Identifier: MIT */
/*
 * A report is its JSON document. Every other format is drawn from that alone, so
 * a saved run can show all that a live one does. Documentation/reports.rst has the keys.
 */
#ifndef PP_REPORT_H
#define PP_REPORT_H

#include "json.h"
#include "judge/route.h"

#define PP_REPORT_FORMAT 1

enum pp_exit_status {
	PP_EXIT_PASS = 0,
	PP_EXIT_FAIL = 1,
	PP_EXIT_SETUP = 2,
	PP_EXIT_SKIP = 4,
};

/* By enum peerprobe_iommu. */
extern const char *const pp_iommu_names[];

/* With the machine described. Free it with json_object_put(). NULL if out of memory. */
json_object *pp_report_create(const char *command);

/* Add the route's GPU and peer to the machine, unless they are there already. */
void pp_report_add_route(json_object *report, const struct pp_route *route);
void pp_report_add_peer(json_object *report, const struct peerprobe_peer *peer, int distance);

/* The keys that every result and finding has. */
void pp_report_put_finding(json_object *item, const struct pp_finding *finding);

struct pp_totals {
	size_t passed;
	size_t failed;
	size_t skipped;
};

void pp_totals_add(struct pp_totals *totals, json_object *result);
struct pp_totals pp_totals_of(json_object *results);
enum pp_exit_status pp_totals_status(struct pp_totals totals);

#endif
