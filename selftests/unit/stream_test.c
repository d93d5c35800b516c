// SPDX-License-Identifier: GPL-2.0
/* Streams, pieces and searches, on a mover that counts what it is asked. */
#include "harness/pattern_search.h"
#include "harness/stream.h"

#include "../lib/buffer.h"
#include "../lib/bytes.h"
#include "kselftest_harness.h"

#define SIZE (16 * MIB)
#define LANES 8
#define NEVER UINT64_MAX

static uint8_t dmabuf[SIZE], staging[LANES * PP_LANE_SIZE];
static const struct pp_mover mover;
static struct peerprobe_peer peer = { .mover = &mover, .limits = { 1, SIZE }, .staging = staging };
static struct peerprobe_import import = {
	.peer = &peer, .size = SIZE, .binding.region.length = SIZE, .was_read = true
};

static const struct pp_pattern pattern = { 7, 2 };

static struct {
	uint64_t requests, bytes, most_ranges;
	bool wrote_last;
} seen;
static uint64_t fails_at = NEVER, drops = NEVER;

static void move(bool write, const struct peerprobe_range *range)
{
	uint8_t *staged = staging + range->staging_offset, *buffer = dmabuf + range->offset;
	uint8_t *to = write ? buffer : staged;
	uint64_t dropped = drops - range->offset;
	uint8_t before = dropped < range->length ? to[dropped] : 0;

	if (!range->length || range->length > peer.limits.largest_transfer ||
	    range->offset + range->length > SIZE ||
	    range->staging_offset + range->length > pp_max(peer.lanes, 1) * PP_LANE_SIZE ||
	    (range->offset | range->staging_offset | range->length) % peer.limits.alignment)
		abort();
	memcpy(to, write ? staged : buffer, range->length);
	if (dropped < range->length)
		to[dropped] = before;
	seen.bytes += range->length;
}

static int transfer(struct peerprobe_import *unused, bool write,
		    const struct peerprobe_range *ranges, size_t count)
{
	seen.requests++;
	seen.most_ranges = pp_max(seen.most_ranges, count);
	seen.wrote_last = write;
	for (size_t i = 0; i < count; i++) {
		if (fails_at - ranges[i].offset < ranges[i].length) {
			import.failed_stage = PEERPROBE_STAGE_COPY;
			import.failed_offset = fails_at;
			return -EIO;
		}
		move(write, &ranges[i]);
	}
	return 0;
}

static int flush(struct peerprobe_import *unused, const struct peerprobe_range *written)
{
	return transfer(&import, false, written, 1);
}

static const struct pp_mover mover = { .transfer = transfer, .flush = flush };

/* Short chunks, so that the ring goes round many times. */
static struct pp_stream random_stream(uint64_t *state)
{
	struct pp_stream stream = { &import, next_random(state) % 5000, next_random(state) % 5000 };

	stream.end = stream.start + 1 + next_random(state) % (200 * KIB);
	stream.chunk = 1000 + next_random(state) % 8000;
	peer.lanes = 1 + next_random(state) % LANES;
	peer.limits.largest_transfer = 500 + next_random(state) % 20000;
	pp_pattern_fill(pattern, 0, dmabuf + stream.base, stream.end + PP_PAGE);
	return stream;
}

static struct pp_mismatch data, guard;

static int read_stream(const struct pp_stream *stream)
{
	data = (struct pp_mismatch){ pattern };
	guard = (struct pp_mismatch){ pp_pattern_inverse(pattern) };
	return pp_stream_read(stream, &data, &guard);
}

TEST(read_counts_every_wrong_byte_and_names_the_first)
{
	uint64_t state = 1;

	for (int round = 0; round < 300; round++) {
		struct pp_stream stream = random_stream(&state);
		uint64_t first = NEVER, count = 0;

		for (uint64_t at = stream.start + next_random(&state) % (100 * KIB);
		     at < stream.end; at += 1 + next_random(&state) % (30 * KIB), count++) {
			dmabuf[stream.base + at] ^= 1;
			first = pp_min(first, at);
		}
		seen.bytes = 0;
		ASSERT_EQ(0, read_stream(&stream));
		ASSERT_EQ(stream.end - stream.start, seen.bytes);
		ASSERT_EQ(count, data.bad_bytes);
		ASSERT_EQ(first, count ? data.position : NEVER);
		ASSERT_EQ(0, guard.bad_bytes);
	}
}

/* The second read finds the first one's bytes in every lane. */
TEST(one_byte_that_never_arrives_is_seen_in_any_lane)
{
	uint64_t state = 2;

	for (int round = 0; round < 300; round++) {
		struct pp_stream stream = random_stream(&state);
		uint64_t lost = stream.start + next_random(&state) % (stream.end - stream.start);

		drops = NEVER;
		ASSERT_EQ(0, read_stream(&stream));
		drops = stream.base + lost;
		ASSERT_EQ(0, read_stream(&stream));
		ASSERT_EQ(1, data.bad_bytes);
		ASSERT_EQ(lost, data.position);
	}
}

TEST(write_changes_its_range_alone_and_is_flushed)
{
	uint64_t state = 3;

	for (int round = 0; round < 300; round++) {
		struct pp_stream stream = random_stream(&state);
		uint64_t length = stream.end - stream.start;
		uint8_t *bytes = dmabuf + stream.base;

		ASSERT_EQ(0, pp_stream_write(&stream, pp_pattern_inverse(pattern)));
		ASSERT_FALSE(seen.wrote_last);
		ASSERT_EQ(stream.start, pp_pattern_check(pattern, 0, bytes, stream.end));
		ASSERT_EQ(length, pp_pattern_check(pp_pattern_inverse(pattern), stream.start,
						   bytes + stream.start, length + 1));
	}
}

TEST(engine_error_ends_a_stream_and_says_where)
{
	uint64_t state = 4;

	for (int round = 0; round < 300; round++) {
		struct pp_stream stream = random_stream(&state);

		fails_at = stream.base + stream.start +
			   next_random(&state) % (stream.end - stream.start);
		ASSERT_EQ(-EIO,
			  round % 2 ? read_stream(&stream) : pp_stream_write(&stream, pattern));
		ASSERT_EQ(fails_at, import.failed_offset);
		ASSERT_NE(NULL, strstr(peerprobe_error(), "the engine reported an error"));
	}
}

TEST(staging_stays_small_whatever_the_size)
{
	EXPECT_EQ(1, pp_stream_lanes(3 * MIB, 1));
	EXPECT_LE(8, pp_stream_lanes(512 * GIB, 1));
	for (size_t peers = 1; peers <= 20; peers++)
		EXPECT_GE(80 * MIB, peers * pp_stream_lanes(512 * GIB, peers) * PP_CHUNK);
}

#define PIECES 2500

static struct peerprobe_piece pieces[PIECES];
static uint8_t copy[SIZE];

static void scatter_pieces(uint64_t seed)
{
	for (size_t i = 0; i < PIECES; i++) {
		uint64_t offset = i * PP_PAGE + next_random(&seed) % 2000;

		pieces[i] = (struct peerprobe_piece){ offset, copy + offset,
						      1 + next_random(&seed) % 2000 };
	}
}

TEST(small_pieces_are_read_in_few_requests_at_any_alignment)
{
	fill_random(dmabuf, SIZE, 5);
	for (peer.limits.alignment = 1; peer.limits.alignment <= 256; peer.limits.alignment *= 4) {
		scatter_pieces(peer.limits.alignment);
		memset(copy, 0, SIZE);
		seen.requests = 0;
		ASSERT_EQ(0, peerprobe_read_pieces(&import, pieces, PIECES));
		EXPECT_EQ(3, seen.requests);
		for (const struct peerprobe_piece *piece = pieces; piece < pieces + PIECES;
		     piece++) {
			ASSERT_TRUE(same_bytes(dmabuf + piece->offset, piece->data, piece->length));
			ASSERT_EQ(0, copy[piece->offset + piece->length]);
		}
	}
}

TEST(small_pieces_are_written_in_few_requests_and_nothing_else_is)
{
	scatter_pieces(6);
	for (size_t i = 0; i < PIECES; i++)
		fill_random(pieces[i].data, pieces[i].length, i);
	ASSERT_EQ(0, peerprobe_write_pieces(&import, pieces, PIECES));
	EXPECT_TRUE(same_bytes(copy, dmabuf, SIZE));
	EXPECT_EQ(PEERPROBE_MAX_RANGES, seen.most_ranges);
	EXPECT_EQ(2 * 3, seen.requests);
}

TEST(one_piece_past_the_end_refuses_all)
{
	scatter_pieces(7);
	pieces[PIECES - 1].offset = SIZE - pieces[PIECES - 1].length + 1;
	EXPECT_EQ(-ERANGE, peerprobe_write_pieces(&import, pieces, PIECES));
	EXPECT_EQ(0, seen.requests);
}

static uint64_t find(uint64_t size, uint64_t base, struct pp_optional hint)
{
	uint64_t found;

	memset(dmabuf, 0, SIZE);
	pp_pattern_fill((struct pp_pattern){ 8, 2 }, 0, dmabuf, base);
	pp_pattern_fill(pattern, 0, dmabuf + base, size);
	memset(&seen, 0, sizeof(seen));
	return pp_search_pattern(&import, pattern, size, hint, &found) == 1 ? found : NEVER;
}

TEST(displaced_allocation_costs_one_small_read_with_a_hint)
{
	EXPECT_EQ(9 * MIB + 3, find(PP_PAGE, 9 * MIB + 3, pp_known(9 * MIB + 3)));
	EXPECT_EQ(1, seen.requests);
	EXPECT_EQ(64, seen.bytes);
}

TEST(displaced_allocation_is_found_by_samples_without_one)
{
	uint64_t state = 8;

	for (int round = 0; round < 40; round++) {
		uint64_t size = 64 * KIB + next_random(&state) % MIB;
		uint64_t base = round ? next_random(&state) % (SIZE - size) : SIZE - size;

		ASSERT_EQ(base, find(size, base, pp_known(round % 2 ? base + 8 : -8)));
		ASSERT_GE(4, seen.requests);
		ASSERT_GE(SIZE / 500, seen.bytes);
	}
}

TEST(tiny_allocation_is_found_by_a_scan)
{
	EXPECT_EQ(SIZE - 101, find(100, SIZE - 101, (struct pp_optional){}));
}

TEST_HARNESS_MAIN
