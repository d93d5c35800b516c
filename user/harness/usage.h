/* SPDX-License-Identifier: MIT */
#ifndef PP_USAGE_H
#define PP_USAGE_H

#include "judge/creep.h"

/* What this process holds now. Whatever /proc does not tell is 0. */
struct pp_usage pp_usage_now(void);

#endif
