/* SPDX-License-Identifier: MIT */
/* What this process could still have. Runtimes seldom say that a limit is why they failed. */
#ifndef PP_HEADROOM_H
#define PP_HEADROOM_H

#include "util.h"

/* Too few for the runtime to start, or to make and export an allocation. */
bool pp_is_short_of_fds(void);

/* Too little for a mapping of @size, and for what the runtime needs beside it. */
bool pp_is_short_of_address_space(uint64_t size);

#endif
