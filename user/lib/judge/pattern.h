/* SPDX-License-Identifier: MIT */
/*
 * Test data in which every 64-bit word says where it belongs.
 *
 * Word i is (start + i) * STRIDE modulo 2^64. STRIDE is odd, so one multiplication
 * recovers start + i, and start holds the buffer and the generation. An odd
 * generation is the complement of the one before, so that writing it changes
 * every bit: even a one-byte write cannot be lost, or stray, unseen.
 */
#ifndef PP_PATTERN_H
#define PP_PATTERN_H

#include "base/util.h"

#define PP_GENERATIONS 4096
/* This many bytes hold two whole words, however they are aligned. */
#define PP_DECODE_BYTES 23

struct pp_pattern {
	uint16_t buffer;
	uint16_t generation; /* below PP_GENERATIONS */
	uint8_t constant; /* if not 0, every byte is this instead */
};

static inline struct pp_pattern pp_pattern_inverse(struct pp_pattern pattern)
{
	pattern.generation ^= 1;
	return pattern;
}

/* @position is that of data[0] in the buffer, and below 512 GiB. */
void pp_pattern_fill(struct pp_pattern pattern, uint64_t position, void *data, size_t length);

/* The index of the first wrong byte, or @length. */
size_t pp_pattern_check(struct pp_pattern pattern, uint64_t position, const void *data,
			size_t length);

/* Whose byte is data[0]? False if the data is too short, or no pattern. */
bool pp_pattern_decode(const void *data, size_t length, struct pp_pattern *pattern,
		       uint64_t *position);

#endif
