// SPDX-License-Identifier: MIT
#include <endian.h>
#include <string.h>

#include "pattern.h"
#include "pattern_loops.h"

#define STRIDE UINT64_C(0x9e3779b97f4a7c15)
#define STRIDE_INVERSE UINT64_C(0xf1de83e19937733d) /* modulo 2^64 */
#define TAG_SHIFT 37
#define PAIRS (PP_GENERATIONS / 2)

/* A product's low bytes ignore its factors' high bits, so the tag must stir the low ones too. */
static uint64_t first_index(uint64_t tag)
{
	return (tag << TAG_SHIFT) + (tag * STRIDE >> (64 - (TAG_SHIFT - 1)));
}

static struct pp_sequence sequence_at(struct pp_pattern pattern, uint64_t position)
{
	uint64_t tag = (uint64_t)pattern.buffer * PAIRS + pattern.generation / 2;
	struct pp_sequence sequence = { (first_index(tag) + position / PP_WORD) * STRIDE, STRIDE };

	if (pattern.constant)
		sequence = (struct pp_sequence){ pattern.constant * (UINT64_MAX / 0xff), 0 };
	if (pattern.generation & 1)
		sequence = (struct pp_sequence){ ~sequence.word, -sequence.step };
	return sequence;
}

static uint8_t byte_at(struct pp_pattern pattern, uint64_t position)
{
	return sequence_at(pattern, position).word >> (position % PP_WORD * 8);
}

static uint64_t load(const uint8_t *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, PP_WORD);
	return le64toh(word);
}

void pp_pattern_fill(struct pp_pattern pattern, uint64_t position, void *data, size_t length)
{
	size_t head = pp_min(-position % PP_WORD, length), words = (length - head) / PP_WORD;
	uint8_t *bytes = data;

	for (size_t at = 0; at < head; at++)
		bytes[at] = byte_at(pattern, position + at);
	pp_pattern_loops()->fill(sequence_at(pattern, position + head), bytes + head, words);
	for (size_t at = head + words * PP_WORD; at < length; at++)
		bytes[at] = byte_at(pattern, position + at);
}

size_t pp_pattern_check(struct pp_pattern pattern, uint64_t position, const void *data,
			size_t length)
{
	const uint8_t *bytes = data;
	size_t at = 0;

	for (; at < length && (position + at) % PP_WORD; at++)
		if (bytes[at] != byte_at(pattern, position + at))
			return at;
	at += PP_WORD * pp_pattern_loops()->check(sequence_at(pattern, position + at), bytes + at,
						  (length - at) / PP_WORD);
	while (at < length && bytes[at] == byte_at(pattern, position + at))
		at++;
	return at;
}

bool pp_pattern_decode(const void *data, size_t length, struct pp_pattern *pattern,
		       uint64_t *position)
{
	const uint8_t *bytes = data;

	for (size_t skip = 0; skip < PP_WORD && skip + 2 * PP_WORD <= length; skip++) {
		uint64_t word = load(bytes + skip), step = load(bytes + skip + PP_WORD) - word;
		bool inverted = step == -STRIDE;
		uint64_t index = (inverted ? ~word : word) * STRIDE_INVERSE;
		uint64_t tag = index >> TAG_SHIFT;

		if ((step != STRIDE && !inverted) || index < first_index(tag) + !!skip)
			continue;
		*pattern = (struct pp_pattern){ tag / PAIRS, tag % PAIRS * 2 + inverted };
		*position = (index - first_index(tag)) * PP_WORD - skip;
		/* The bytes before the first whole word may be somebody else's. */
		return pp_pattern_check(*pattern, *position, data, skip) == skip;
	}
	return false;
}
