/* SPDX-License-Identifier: MIT */
/* The kernel's own test of DMA engines, as a baseline. */
#ifndef PP_DMATEST_H
#define PP_DMATEST_H

#include "base/util.h"

struct pp_dmatest {
	size_t transfer_size;
	unsigned int transfers;
	double bytes_per_second;
};

/* Its module is loaded, and nobody is using it. */
bool pp_dmatest_is_ready(void);

/* Run it on a free channel, with verification on. */
int pp_dmatest_run(const char *channel, struct pp_dmatest *dmatest);

#endif
