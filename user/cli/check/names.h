/* SPDX-License-Identifier: MIT */
/* The names of a check's cases, before any has run. */
#ifndef PP_CHECK_NAMES_H
#define PP_CHECK_NAMES_H

#include "request.h"

/* The whole of --list. Returns the exit status, or dies. */
int list_cases(const struct check_request *request);

/* -EINVAL, with the nearest names, if a glob of --case fits no case of @check. */
int need_known_cases(struct pp_check *check);

size_t count_cases(struct pp_check *check);

#endif
