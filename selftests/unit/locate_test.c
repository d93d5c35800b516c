// SPDX-License-Identifier: GPL-2.0
/* Finding bytes by content, in a dma-buf that is ordinary memory. */
#include "claim/locate.h"

#include "../lib/buffer.h"
#include "kselftest_harness.h"

#define SIZE (9 * MIB)

static uint8_t dmabuf[SIZE], wanted[SIZE], staging[PP_LANE_SIZE];
static uint64_t bytes_read;

static int transfer(struct peerprobe_import *import, bool write,
		    const struct peerprobe_range *range, size_t count)
{
	if (write || count != 1 || range->offset + range->length > SIZE)
		abort();
	memcpy(staging + range->staging_offset, dmabuf + range->offset, range->length);
	bytes_read += range->length;
	return 0;
}

static int read_wanted(void *owner, uint64_t position, void *data, size_t length)
{
	memcpy(data, wanted + position, length);
	return 0;
}

static uint64_t found_at;
static bool derived;

static int locate(uint64_t size, uint64_t length, uint64_t guess)
{
	static const struct pp_mover mover = { .transfer = transfer };
	struct peerprobe_peer peer = { .mover = &mover, .limits = { 1, SIZE }, .staging = staging };
	struct peerprobe_import import = { .peer = &peer, .size = size };
	struct pp_guesses guesses = { guess, { derived, (int64_t)guess } };

	bytes_read = 0;
	return pp_locate(&import, &(struct pp_content){ length, read_wanted }, &guesses, &found_at);
}

/* Two letters in long runs make for fills, repeats and near misses. */
TEST(answers_agree_with_trying_every_offset)
{
	uint64_t state = 1, size = 2000;
	int seen[3] = {};

	for (int round = 0; round < 3000; round++) {
		uint64_t length = 1 + next_random(&state) % 300, first = 0;
		int count = 0, sighting;

		for (uint64_t at = 0, run; at < size; at += run) {
			run = 1 + next_random(&state) % (round % 2 ? 400 : 40);
			memset(dmabuf + at, next_random(&state) % 2, run);
		}
		memcpy(wanted, dmabuf + next_random(&state) % (size - length + 1), length);
		wanted[next_random(&state) % length] ^= !(round % 5);
		for (uint64_t at = size - length + 1; at--;) {
			if (!memcmp(dmabuf + at, wanted, length)) {
				first = at;
				count++;
			}
		}

		sighting = locate(size, length, size);
		ASSERT_EQ(count > 1 ? PP_AMBIGUOUS : count, sighting);
		if (count)
			ASSERT_EQ(first, found_at);
		seen[sighting]++;
	}
	EXPECT_TRUE(seen[PP_NOWHERE] > 100 && seen[PP_ONCE] > 100 && seen[PP_AMBIGUOUS] > 100);
}

TEST(bytes_are_found_at_any_alignment_across_chunks)
{
	fill_random(wanted, 100, 1);
	for (uint64_t at = PP_CHUNK - 110; at < PP_CHUNK + 10; at += 7) {
		memcpy(dmabuf + at, wanted, 100);
		ASSERT_EQ(PP_ONCE, locate(SIZE, 100, 0));
		ASSERT_EQ(at, found_at);
		memset(dmabuf + at, 0, 100);
	}
}

TEST(one_odd_byte_after_megabytes_of_zeros_decides)
{
	uint64_t length = 5 * MIB;

	wanted[length - 1] = 1;
	dmabuf[SIZE - 1] = 1;
	EXPECT_EQ(PP_ONCE, locate(SIZE, length, 0));
	EXPECT_EQ(SIZE - length, found_at);
}

TEST(only_metadata_saves_the_search_and_not_for_a_fill)
{
	fill_random(wanted, 4096, 1);
	memcpy(dmabuf + 8192, wanted, 4096);
	memcpy(dmabuf + MIB, wanted, 4096);
	EXPECT_EQ(PP_AMBIGUOUS, locate(SIZE, 4096, 8192));
	derived = true;
	EXPECT_EQ(PP_ONCE, locate(SIZE, 4096, 8192));
	EXPECT_EQ(4096, bytes_read);

	memset(wanted, 0, 4096);
	EXPECT_EQ(PP_AMBIGUOUS, locate(SIZE, 4096, 0));
}

TEST_HARNESS_MAIN
