// SPDX-License-Identifier: GPL-2.0
/* Claims on memory that spans the two tiles of the lab's --gpu max. */
#include <peerprobe.h>

#include "kselftest_harness.h"
#include "lib/buffer.h"
#include "lib/lab.h"
#include "lib/program.h"
#include "lib/session.h"

#define SIZE (8 << 20)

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
