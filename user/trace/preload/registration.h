/* SPDX-License-Identifier: MIT */
/* Memory that is registered with a NIC, whichever call does it. */
#ifndef TRACER_REGISTRATION_H
#define TRACER_REGISTRATION_H

#include "base/util.h"

/* Before the call, which gives it to @nic. Returns the inode of the dma-buf. */
uint64_t registration_judge(const char *call, const void *caller, const char *nic, int fd,
			    uint64_t offset, uint64_t length, uint64_t iova);
void registration_judge_plain(const char *call, const void *caller, const void *address);

/* From the call's success until its @region is deregistered. */
void registration_add(const void *region, uint64_t address, uint64_t inode);
void registration_remove(const void *region);

void registration_forget_all(void);

#endif
