/* SPDX-License-Identifier: MIT */
/* What the command line asks of a check. */
#ifndef PP_CHECK_REQUEST_H
#define PP_CHECK_REQUEST_H

#include "harness/check.h"
#include "report/json.h"

struct check_request {
	struct pp_check_options options;
	bool lists;
	bool sweeps;
	unsigned int requires_p2p;
	unsigned int loads; /* a bit for each enum pp_load_kind */
	uint64_t repeat; /* or 0 */
	uint64_t duration_ns; /* or 0 */
	json_object *expectations; /* or NULL */
};

static inline bool is_soak(const struct check_request *request)
{
	return request->repeat || request->duration_ns;
}

#endif
