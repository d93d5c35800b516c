/* SPDX-License-Identifier: MIT */
/* The head of a new report: when it was made, on which machine, and with which devices. */
#ifndef PP_CLI_MACHINE_H
#define PP_CLI_MACHINE_H

#include "judge/route.h"
#include "peer/peer.h"
#include "report/report.h"

/* By enum peerprobe_iommu. */
extern const char *const pp_iommu_names[];

/* With no devices yet. Free it with json_object_put(). NULL if out of memory. */
json_object *pp_report_create(const char *command);

/* Add the route's GPU and peer to the machine, unless they are there already. */
void pp_report_add_route(json_object *report, const struct pp_route *route);
void pp_report_add_peer(json_object *report, const struct peerprobe_peer *peer, int distance);

/* The keys of one item of the machine's "devices" or "peers". */
void pp_report_put_gpu(json_object *item, const struct pp_gpu_info *gpu);
void pp_report_put_peer(json_object *item, const struct peerprobe_peer *peer,
			struct pp_optional distance);

#endif
