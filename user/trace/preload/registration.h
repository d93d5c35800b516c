/* SPDX-License-Identifier: MIT */
/* Memory that is being registered with a NIC, whichever call does it. */
#ifndef TRACER_REGISTRATION_H
#define TRACER_REGISTRATION_H

#include "trace/judge.h"

struct attempt {
	const char *call;
	const char *nic;
	bool nic_attaches; /* else another device does so for it */
	bool by_address; /* else by a dma-buf */
	bool has_iova;
	bool on_demand; /* the NIC follows whatever is at the address */
	const void *address;
	int fd;
	uint64_t offset;
	uint64_t length;
	uint64_t iova;

	/* The rest starts as zeros, and is filled in here. */
	bool watched; /* libibverbs' entry points call each other, and only the first is */
	bool is_ours; /* the memory is known to be Level Zero's */
	bool has_missed; /* and a doubt about that has been logged */
	uint32_t doubt;
	struct pp_region region;
	struct pp_trace_record record;
};

/* Judge it, before the call. One of the next two must follow. None of them changes errno. */
void registration_begin(struct attempt *attempt);
/* @keys are as in struct pp_region, or NULL. */
void registration_accepted(struct attempt *attempt, const void *handle, const uint64_t *keys);
void registration_refused(struct attempt *attempt, int error, bool nic_lacks_dmabufs);

/* Before the call that deregisters it. */
void registration_end(const void *handle);

#endif
