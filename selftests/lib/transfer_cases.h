/* SPDX-License-Identifier: GPL-2.0 */
/* The cases of two programs, which define IN_VRAM. Only one of them runs on every kernel. */
#include "buffer.h"
#include "kselftest_harness.h"
#include "program.h"
#include "session.h"
#include "xe_device.h"

PROGRAM_NEEDS(IN_VRAM ? peer_access_missing() : module_missing());

#define SIZE (5 * MIB)
#define GUARD 64

FIXTURE(transfer)
{
	struct session session;
	struct buffer buffer;
	uint8_t *model; /* what the buffer should hold */
};

FIXTURE_VARIANT(transfer)
{
	bool dma;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(transfer, dma) { .dma = true };
FIXTURE_VARIANT_ADD(transfer, cpu) {};
/* clang-format on */

static bool reaches(struct session *session, const char *gpu)
{
	struct peerprobe_ioc_distance request = { .size = sizeof(request) };

	snprintf(request.gpu, sizeof(request.gpu), "%s", gpu);
	return !session_call(session, PEERPROBE_GET_DISTANCE, &request) &&
	       request.out_distance >= 0;
}

FIXTURE_SETUP(transfer)
{
	struct session *session = &self->session;

	/* A channel's session can use the CPU too, and is known to be near the GPU. */
	REQUIRE_SESSION(session, variant->dma || IN_VRAM);
	session->transfer_flags = variant->dma ? 0 : PEERPROBE_TRANSFER_CPU;
	if (variant->dma && session->peer.out_alignment > 1)
		SKIP(return, "needs an engine that copies single bytes");
	if (!IN_VRAM)
		REQUIRE_HOST_BUFFER(&self->buffer, SIZE);
	else if (buffer_from_xe(&self->buffer, SIZE, XE_VRAM) ||
		 !reaches(session, self->buffer.gpu))
		SKIP(return, "needs an xe GPU with VRAM that the peer can reach");

	self->model = malloc(SIZE);
	ASSERT_NE(NULL, self->model);
	memcpy(self->model, self->buffer.bytes, SIZE);
	ASSERT_EQ(0, session_import(session, self->buffer.fd, PEERPROBE_ATTACH_DYNAMIC,
				    self->buffer.gpu));
}

FIXTURE_TEARDOWN(transfer)
{
	session_close(&self->session);
	free(self->model);
}

TEST_F(transfer, whole_buffer_both_ways)
{
	ASSERT_EQ(0, session_read(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(self->model, self->session.staging, SIZE));

	fill_random(self->session.staging, SIZE, 1);
	ASSERT_EQ(0, session_write(&self->session, 0, 0, SIZE));
	EXPECT_TRUE(same_bytes(self->session.staging, self->buffer.bytes, SIZE));
}

TEST_F(transfer, random_ranges_move_those_bytes_and_no_others)
{
	static const uint8_t zeros[GUARD];
	uint64_t state = 2;

	for (int i = 0; i < 100; i++) {
		size_t length = 1 + next_random(&state) % (1UL << (1 + i % 20));
		size_t offset = next_random(&state) % (SIZE - length + 1);
		size_t at = GUARD + next_random(&state) % (STAGING_SIZE - length - 2UL * GUARD);
		uint8_t *staged = self->session.staging + at;

		memset(staged - GUARD, 0, length + 2UL * GUARD);
		ASSERT_EQ(0, session_read(&self->session, offset, at, length));
		ASSERT_TRUE(same_bytes(self->model + offset, staged, length));
		ASSERT_TRUE(same_bytes(zeros, staged - GUARD, GUARD));
		ASSERT_TRUE(same_bytes(zeros, staged + length, GUARD));

		fill_random(staged, length, i);
		memcpy(self->model + offset, staged, length);
		ASSERT_EQ(0, session_write(&self->session, offset, at, length));
	}
	EXPECT_TRUE(same_bytes(self->model, self->buffer.bytes, SIZE));
}

TEST_F(transfer, full_batch_gathers_its_ranges)
{
	static struct peerprobe_range ranges[PEERPROBE_MAX_RANGES];
	struct peerprobe_ioc_transfer request = {
		.size = sizeof(request),
		.flags = self->session.transfer_flags,
		.id = self->session.import.out_id,
		.count = ARRAY_SIZE(ranges),
		.ranges = (uintptr_t)ranges,
	};

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		ranges[i] = (struct peerprobe_range){ SIZE - (i + 1) * 4099, i * 13, 13 };
	ASSERT_EQ(0, session_call(&self->session, PEERPROBE_READ, &request));
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		ASSERT_TRUE(same_bytes(self->model + ranges[i].offset,
				       self->session.staging + i * 13, 13));
}

TEST_F(transfer, table_pages_cover_the_buffer_in_its_place)
{
	struct peerprobe_segment segments[3];
	struct peerprobe_run runs[3];
	__u64 covered = 0;
	__u32 listed = 0;
	int count;

	ASSERT_EQ(0, session_map(&self->session));
	while ((count = session_list(&self->session, PEERPROBE_LIST_SEGMENTS, listed, segments,
				     3)) > 0)
		for (int i = 0; i < count; covered += segments[i++].length, listed++)
			ASSERT_EQ(covered, segments[i].offset);
	EXPECT_EQ(0, count);
	EXPECT_EQ(self->session.map.out_segments, listed);
	EXPECT_EQ(SIZE, covered);

	covered = 0;
	listed = 0;
	while ((count = session_list(&self->session, PEERPROBE_LIST_RUNS, listed, runs, 3)) > 0) {
		for (int i = 0; i < count; covered += runs[i++].length, listed++) {
			ASSERT_EQ(covered, runs[i].offset);
			ASSERT_EQ(IN_VRAM ? PEERPROBE_PLACE_VRAM : PEERPROBE_PLACE_RAM,
				  runs[i].place);
		}
	}
	EXPECT_EQ(self->session.map.out_runs, listed);
	EXPECT_EQ(SIZE, covered);
}
