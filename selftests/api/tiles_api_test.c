// SPDX-License-Identifier: GPL-2.0
/* Queries and claims on an allocation that spans the two tiles of a card. */
#include "lib/api.h"
#include "lib/lab.h"

#define SIZE (8UL << 20)
#define INSIDE 1021

TEST(query_returns_every_tiles_part_and_free_closes_their_fds)
{
	static uint8_t in[SIZE], out[SIZE];
	struct peerprobe_location parts[2];
	struct peerprobe_ipc_handle handle;
	char name[PEERPROBE_NAME_SIZE];
	struct peerprobe_gpu *gpu;
	uint8_t *memory;
	void *context;
	int fds;

	setenv("ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE", 1);
	if (peerprobe_gpu_open(NULL, &gpu) || peerprobe_gpu_list(2, name) || strcmp(name, "gpu0.1"))
		SKIP(return, "needs a card with two tiles");
	context = peerprobe_gpu_context(gpu);
	fds = count_fds();

	for (int round = 0; round < 3; round++) {
		size_t count = 1;

		fill_random(in, SIZE, round);
		ASSERT_OK(peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, SIZE, (void **)&memory));
		ASSERT_OK(peerprobe_copy(gpu, memory, in, SIZE));
		EXPECT_ERROR(-E2BIG, peerprobe_query_parts(context, memory, SIZE, parts, &count),
			     "parts");
		EXPECT_ERROR(-EOPNOTSUPP, peerprobe_ipc_get(context, memory, &handle), "one tile");

		count = 2;
		ASSERT_OK(peerprobe_query_parts(context, memory + INSIDE, SIZE - INSIDE, parts,
						&count));
		ASSERT_EQ(2, count);
		EXPECT_EQ(SIZE / 2, parts[0].dmabuf_size);
		ASSERT_EQ(SIZE - INSIDE, parts[0].covered + parts[1].covered);
		ASSERT_OK(peer_read(&parts[0], out));
		ASSERT_OK(peer_read(&parts[1], out + parts[0].covered));
		EXPECT_TRUE(same_bytes(in + INSIDE, out, SIZE - INSIDE));
		peerprobe_free(gpu, memory);
		EXPECT_EQ(fds, count_fds());
	}
}

TEST(each_part_is_right_and_the_whole_through_one_fd_is_not_covered)
{
	struct peerprobe_location parts[2];
	struct peerprobe_verdict verdict;
	struct peerprobe_claim claim;
	static uint8_t noise[SIZE];
	struct peerprobe_gpu *gpu;
	size_t count = 2;
	uint8_t *memory;

	REQUIRE_LAB();
	setenv("ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE", 1);
	fill_random(noise, SIZE, 1);
	ASSERT_EQ(0, peerprobe_gpu_open(NULL, &gpu));
	ASSERT_EQ(0, peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, SIZE, (void **)&memory));
	ASSERT_EQ(0, peerprobe_copy(gpu, memory, noise, SIZE));
	ASSERT_EQ(0,
		  peerprobe_query_parts(peerprobe_gpu_context(gpu), memory, SIZE, parts, &count));
	if (count < 2)
		SKIP(return, "needs a GPU with two tiles");

	claim = (struct peerprobe_claim){ peerprobe_gpu_context(gpu), memory, SIZE, parts[0].fd };
	ASSERT_EQ(0, peerprobe_verify(NULL, &claim, 0, &verdict));
	EXPECT_EQ(PEERPROBE_WRONG, verdict.outcome);
	EXPECT_STREQ("range-not-covered", verdict.kind ?: "");

	claim.length = SIZE / 2;
	for (size_t i = 0; i < count; i++) {
		claim.pointer = memory + i * claim.length;
		claim.fd = parts[i].fd;
		ASSERT_EQ(0, peerprobe_verify(NULL, &claim, 0, &verdict));
		EXPECT_EQ(PEERPROBE_RIGHT, verdict.outcome) TH_LOG("%s", verdict.reason);
	}
}

PROGRAM_NEEDS(module_missing());

TEST_HARNESS_MAIN
