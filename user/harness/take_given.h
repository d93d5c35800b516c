/* SPDX-License-Identifier: MIT */
#ifndef PP_TAKE_GIVEN_H
#define PP_TAKE_GIVEN_H

#include "check.h"

/* Fill in @check's given memory: whose it is, and what the run will do to it. Writes nothing. */
int pp_check_take_given(struct pp_check *check, const struct pp_check_options *options);

#endif
