// SPDX-License-Identifier: MIT
#include <stdarg.h>
#include <stdio.h>

#include "finding.h"

bool pp_found_fault(struct pp_finding *finding, enum pp_kind kind, const char *reason, ...)
{
	va_list args;

	*finding = (struct pp_finding){ .verdict = PP_FAIL, .kind = kind };
	va_start(args, reason);
	vsnprintf(finding->reason, sizeof(finding->reason), reason, args);
	va_end(args);
	return false;
}

bool pp_found_skip(struct pp_finding *finding, enum pp_kind kind, const char *remedy,
		   const char *reason, ...)
{
	va_list args;

	*finding = (struct pp_finding){ .verdict = PP_SKIP, .kind = kind, .remedy = remedy };
	va_start(args, reason);
	vsnprintf(finding->reason, sizeof(finding->reason), reason, args);
	va_end(args);
	return false;
}

void pp_add_detail(struct pp_finding *finding, const char *detail, ...)
{
	va_list args;

	if (finding->detail_count == PP_MAX_DETAILS)
		return;
	va_start(args, detail);
	vsnprintf(finding->details[finding->detail_count++], sizeof(*finding->details), detail,
		  args);
	va_end(args);
}
