/* SPDX-License-Identifier: MIT */
/* The ranges that work requests name. This is on the program's fastest path. */
#ifndef TRACER_TRANSFER_H
#define TRACER_TRANSFER_H

#include "trace/judge.h"

/* @key is as regions_key() gives it. Returns whether that is known. It leaves errno alone. */
bool transfer_judge(uint64_t key, const struct pp_access *access, const char *call);

void transfer_count(unsigned int requests);

#endif
