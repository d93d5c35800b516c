// SPDX-License-Identifier: GPL-2.0
#include "judge/pattern.h"
#include "judge/pattern_loops.h"

#include "../lib/buffer.h"
#include "../lib/bytes.h"
#include "kselftest_harness.h"

#define ROUNDS 20000

static struct pp_pattern random_pattern(uint64_t *state)
{
	return (struct pp_pattern){ next_random(state), next_random(state) % PP_GENERATIONS };
}

TEST(any_piece_equals_that_part_of_the_whole)
{
	struct pp_pattern pattern = { 3, 5 };
	uint8_t whole[400], piece[sizeof(whole) + 2];

	pp_pattern_fill(pattern, 0, whole, sizeof(whole));
	for (size_t start = 0; start < 70; start++) {
		for (size_t length = 0; start + length <= sizeof(whole); length++) {
			memset(piece, 0xee, sizeof(piece));
			pp_pattern_fill(pattern, start, piece + 1, length);
			ASSERT_TRUE(same_bytes(whole + start, piece + 1, length));
			ASSERT_EQ(0xee, piece[0] & piece[length + 1]);
			ASSERT_EQ(length, pp_pattern_check(pattern, start, piece + 1, length));
		}
	}
}

TEST(check_finds_any_one_bit)
{
	uint64_t state = 1;
	uint8_t data[600];

	for (int i = 0; i < ROUNDS; i++) {
		struct pp_pattern pattern = random_pattern(&state);
		uint64_t position = next_random(&state) % (512 * GIB - sizeof(data));
		size_t length = 1 + next_random(&state) % sizeof(data);
		size_t flipped = next_random(&state) % length;

		pattern.constant = i % 4 ? 0 : 0x5a;
		pp_pattern_fill(pattern, position, data, length);
		data[flipped] ^= 1 << i % 8;
		ASSERT_EQ(flipped, pp_pattern_check(pattern, position, data, length));
	}
}

#define MARGIN 64

static uint8_t fast[PP_STREAMING_BYTES + 16 * MARGIN] __attribute__((aligned(MARGIN)));
static uint8_t portable[sizeof(fast)];

static bool fills_agree(struct pp_sequence sequence, size_t start, size_t words)
{
	size_t span = start + words * PP_WORD + MARGIN;

	memset(portable, 0xee, span);
	pp_pattern_loops_at(0)->fill(sequence, portable + start, words);
	for (size_t i = 0; pp_pattern_loops_at(i); i++) {
		memset(fast, 0xee, span);
		pp_pattern_loops_at(i)->fill(sequence, fast + start, words);
		if (!same_bytes(portable, fast, span))
			return false;
	}
	return true;
}

TEST(vector_loops_are_tried_where_the_cpu_has_them)
{
	size_t wanted = 1, count = 0, chosen = 0;

#ifdef __x86_64__
	wanted += !!__builtin_cpu_supports("avx2") + !!__builtin_cpu_supports("avx512f");
#endif
	for (; pp_pattern_loops_at(count); count++)
		chosen += pp_pattern_loops_at(count) == pp_pattern_loops();
	EXPECT_EQ(wanted, count);
	EXPECT_EQ(1, chosen);
}

TEST(loops_agree_at_every_alignment_and_length)
{
	uint64_t state = 3;

	for (size_t start = 0; start < MARGIN; start++) {
		for (size_t words = 0; words <= 100; words++) {
			struct pp_sequence sequence = { next_random(&state), next_random(&state) };

			ASSERT_TRUE(fills_agree(sequence, start, words));
			/* The last round damages only what lies past the end. */
			for (size_t bad = 0; bad <= words; bad++) {
				uint64_t bit = next_random(&state) % 64;

				fast[start + bad * PP_WORD + bit / 8] ^= 1 << bit % 8;
				for (size_t i = 0; pp_pattern_loops_at(i); i++)
					ASSERT_EQ(bad, pp_pattern_loops_at(i)->check(sequence,
										     fast + start,
										     words));
				fast[start + bad * PP_WORD + bit / 8] ^= 1 << bit % 8;
			}
		}
	}
}

TEST(streaming_fills_agree_at_every_alignment_and_tail)
{
	uint64_t state = 4;

	for (size_t start = 0; start < MARGIN; start++) {
		struct pp_sequence sequence = { next_random(&state), next_random(&state) };

		for (size_t tail = 0; tail < (start % PP_WORD ? 1 : 40); tail++)
			ASSERT_TRUE(
				fills_agree(sequence, start, PP_STREAMING_BYTES / PP_WORD + tail));
	}
}

TEST(a_few_bytes_say_where_they_belong)
{
	uint64_t state = 2;

	for (int i = 0; i < ROUNDS; i++) {
		struct pp_pattern pattern = random_pattern(&state), found;
		uint64_t position = next_random(&state) % (i % 2 ? 512 * GIB - 64 : 16), origin;
		uint8_t data[PP_DECODE_BYTES];

		pp_pattern_fill(pattern, position, data, sizeof(data));
		ASSERT_TRUE(pp_pattern_decode(data, sizeof(data), &found, &origin));
		ASSERT_EQ(pattern.buffer, found.buffer);
		ASSERT_EQ(pattern.generation, found.generation);
		ASSERT_EQ(position, origin);
	}
}

TEST(noise_and_constants_belong_nowhere)
{
	struct pp_pattern found;
	uint8_t data[64];
	uint64_t origin;

	for (int i = 0; i < 256; i++) {
		memset(data, i, sizeof(data));
		ASSERT_FALSE(pp_pattern_decode(data, sizeof(data), &found, &origin));
		fill_random(data, sizeof(data), i);
		ASSERT_FALSE(pp_pattern_decode(data, sizeof(data), &found, &origin));
	}
}

TEST(inverse_changes_every_bit)
{
	struct pp_pattern pattern = { 9, 2 };
	uint8_t data[100], inverse[100];

	pp_pattern_fill(pattern, 5, data, sizeof(data));
	pp_pattern_fill(pp_pattern_inverse(pattern), 5, inverse, sizeof(inverse));
	for (size_t i = 0; i < sizeof(data); i++)
		ASSERT_EQ(0xff, data[i] ^ inverse[i]);
}

/* Or a short read at offset 0 would match in every allocation. */
TEST(buffers_differ_in_the_low_byte_too)
{
	bool seen[256] = {};
	int values = 0;

	for (int buffer = 0; buffer < 1000; buffer++) {
		uint8_t byte;

		pp_pattern_fill((struct pp_pattern){ buffer }, 0, &byte, 1);
		values += !seen[byte];
		seen[byte] = true;
	}
	EXPECT_LT(200, values);
}

TEST_HARNESS_MAIN
