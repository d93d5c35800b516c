/* SPDX-License-Identifier: MIT */
/*
 * What releases of Intel's runtime do that no API tells. It needs no Level Zero header.
 * A @version is the runtime's own, such as "1.15.39122".
 */
#ifndef PP_LEVEL_ZERO_QUIRKS_H
#define PP_LEVEL_ZERO_QUIRKS_H

#include "base/util.h"
#include "judge/kind.h"

/*
 * Where an IPC handle has its fields. A debug key can choose either layout, legacy or opaque,
 * so a handle is recognised by its content and not by the release.
 */
enum pp_handle_field {
	PP_HANDLE_FD = 0,
	PP_HANDLE_OFFSET = 8, /* from 24.22; before, the memory type */
	PP_HANDLE_PID = 16, /* opaque layout; the legacy one has the memory type here */
	PP_HANDLE_FD_COPY = 22, /* opaque layout, from 26.18 */
	PP_HANDLE_SIZE = 64,
};

#define PP_HANDLE_LAST_MEMORY_TYPE 4
#define PP_POOL_ALIGNMENT 512

/* The runtime puts small allocations together in one dma-buf, a pool. */
struct pp_pools {
	uint64_t sizes; /* of the pools: powers of two, ORed together */
	uint64_t largest_allocation;
};

/* With a @version that is NULL or unreadable, the pools that any release may have. */
struct pp_pools pp_ze_pools(const char *version);

/* What becomes of plain device memory. Memory that is allocated for export is never compressed. */
enum pp_compression {
	PP_NOT_COMPRESSED,
	/* An IPC handle decompresses it. So does an export, unless its pool's start is free. */
	PP_COMPRESSED_UNTIL_SHARED,
	PP_STAYS_COMPRESSED,
};

/* For the Intel GPU with that PCI device id. compression.h asks this of the running machine. */
enum pp_compression pp_ze_compression(unsigned int device_id, const char *version,
				      unsigned int linux_version);

/* A fault that was seen in a release, and traced to the runtime's source. */
struct pp_known_fault {
	const char *memory; /* of the cases that show it */
	const char *style;
	enum pp_kind kind;
	const char *text;
	const char *remedy;
};

/* NULL unless that release is known to fail those cases in that way. */
const struct pp_known_fault *pp_ze_known_fault(const char *version, const char *memory,
					       const char *style, enum pp_kind kind);

#endif
