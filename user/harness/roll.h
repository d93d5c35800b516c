/* SPDX-License-Identifier: MIT */
/* A roll call of PCI devices: does each still have the driver that it had at the start? */
#ifndef PP_ROLL_H
#define PP_ROLL_H

#include "base/parse.h"

#define PP_ROLL_SIZE 128

struct pp_roll {
	struct {
		struct pp_text address;
		uint64_t binding;
	} entries[PP_ROLL_SIZE];
	size_t count;
};

/* Start with every GPU that has a render node. */
void pp_roll_take(struct pp_roll *roll);
void pp_roll_add(struct pp_roll *roll, const char *address);

/* Has it lost its driver since it was added, even if it has one again? False if it never was. */
bool pp_roll_misses(const struct pp_roll *roll, const char *address);

#endif
