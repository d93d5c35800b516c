/* SPDX-License-Identifier: MIT */
/* Compare bytes with a pattern, and name the fault from what is there instead. */
#ifndef PP_MISMATCH_H
#define PP_MISMATCH_H

#include "finding.h"
#include "pattern.h"

/* Start with the patterns, and zeros for the rest. */
struct pp_mismatch {
	struct pp_pattern expected;
	const struct pp_pattern *earlier; /* what the owner wrote before, if that is known */
	uint64_t bad_bytes;
	uint64_t position; /* of the first */
	uint8_t sample[64]; /* from there on */
	size_t sample_length;
	struct pp_patches patches;
};

/* Compare one more piece, in rising order. */
void pp_mismatch_scan(struct pp_mismatch *mismatch, uint64_t position, const uint8_t *data,
		      size_t length);

/* Add what another scan for the same pattern found, of other pieces. */
void pp_mismatch_merge(struct pp_mismatch *mismatch, const struct pp_mismatch *other);

enum pp_observation {
	PP_PEER_READ, /* into a staging area that held the inverse */
	PP_PEER_WROTE, /* over the inverse, and the owner read it back */
	PP_GUARD, /* bytes that the peer's transfer was not to touch */
};

/* True if there was no mismatch. Otherwise @finding has a kind of the Data family. */
bool pp_mismatch_judge(const struct pp_mismatch *mismatch, enum pp_observation observation,
		       struct pp_finding *finding);

/* Whose bytes the sample is. False if it is too short to tell, or nobody's. */
bool pp_mismatch_origin(const struct pp_mismatch *mismatch, struct pp_pattern *pattern,
			uint64_t *position);

#endif
