/* SPDX-License-Identifier: MIT */
/* What a change of one case is called, and whether it is a regression. */
#ifndef PP_DIFF_RULES_H
#define PP_DIFF_RULES_H

#include "report/json.h"

struct pp_diff_rule {
	/* Verdicts: "" where the run lacks the case, and NULL for any. */
	const char *before;
	const char *after;
	bool (*applies)(json_object *before, json_object *after);
	bool regression;
	const char *change;
	const char *reason;
	bool fits_narrower_run;
};

/* Either case may be NULL. With @common, the second run may be narrower on purpose. */
const struct pp_diff_rule *pp_diff_rule_for(json_object *before, json_object *after, bool common);

#endif
