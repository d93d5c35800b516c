/* SPDX-License-Identifier: MIT */
/* The outcome of one judgement. All zeros is a pass. */
#ifndef PP_FINDING_H
#define PP_FINDING_H

#include "base/util.h"
#include "kind.h"

#define PP_MAX_DETAILS 5

enum pp_verdict {
	PP_PASS,
	PP_FAIL,
	PP_SKIP,
};

#define PP_MAX_PATCHES 8

/* The first stretches that have wrong bytes, in order. Those less than a page apart are one. */
struct pp_patches {
	struct pp_patch {
		uint64_t start;
		uint64_t end;
	} items[PP_MAX_PATCHES];
	unsigned int count;
	bool more;
};

struct pp_finding {
	enum pp_verdict verdict;
	enum pp_kind kind;
	char reason[256];
	char details[PP_MAX_DETAILS][128];
	unsigned int detail_count;
	const char *remedy; /* static; NULL for the kind's own */

	/* Where the fault first shows. */
	struct pp_optional offset; /* in the dma-buf */
	struct pp_optional segment;
	struct pp_optional displacement; /* where the bytes found there belong, from there */
	struct pp_optional bad_bytes;
	struct pp_patches patches; /* counted from @offset */
};

/* Both start the finding afresh, and return false so that a check can end with them. */
PP_PRINTF(3, 4)
bool pp_found_fault(struct pp_finding *finding, enum pp_kind kind, const char *reason, ...);
PP_PRINTF(4, 5)
bool pp_found_skip(struct pp_finding *finding, enum pp_kind kind, const char *remedy,
		   const char *reason, ...);
PP_PRINTF(2, 3) void pp_add_detail(struct pp_finding *finding, const char *detail, ...);

#endif
