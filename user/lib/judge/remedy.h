/* SPDX-License-Identifier: MIT */
/* A kind's own remedy suits any machine. These are for what is known of one case. */
#ifndef PP_REMEDY_H
#define PP_REMEDY_H

#include "base/evidence.h"
#include "route.h"

struct pp_setting {
	const struct pp_route *route;
	enum pp_engine engine;
	enum peerprobe_attach attach;
	enum pp_placement placement;
	uint64_t size;
	bool allocated_for_export;
};

/* Leaves a finding alone if it has a remedy already. */
void pp_fit_remedy(const struct pp_setting *setting, struct pp_finding *finding);

#endif
