// SPDX-License-Identifier: MIT
/* Apart from candidates.c, so that a judgement can call it without coming to read sysfs. */
#include "candidates.h"

int pp_need_unquarantined(const struct pp_candidate *candidate)
{
	if (!candidate->quarantined)
		return 0;
	return pp_fail(
		-EBUSY,
		"%s is quarantined, since a copy never finished; unbind the driver of %s and bind it again",
		candidate->name, candidate->address.text);
}
