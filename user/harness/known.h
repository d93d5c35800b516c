/* SPDX-License-Identifier: MIT */
#ifndef PP_CHECK_KNOWN_H
#define PP_CHECK_KNOWN_H

#include "result.h"

/* If @result is a fault that this version of the runtime is known for, say so. It still fails. */
void pp_mark_known_fault(struct pp_result *result, const char *runtime_version);

#endif
