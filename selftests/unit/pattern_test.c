// SPDX-License-Identifier: GPL-2.0
#include "pattern.h"

#include "../lib/buffer.h"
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
			ASSERT_EQ(0, memcmp(whole + start, piece + 1, length));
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
