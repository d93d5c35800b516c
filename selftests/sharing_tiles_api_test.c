// SPDX-License-Identifier: GPL-2.0
/* An allocation that spans the tiles of a card. */
#include "sharing.h"
#include "lib/program.h"
#include "lib/session.h"

#define SIZE (4UL << 20)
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
		EXPECT_EQ(0, memcmp(in + INSIDE, out, SIZE - INSIDE));
		peerprobe_free(gpu, memory);
		EXPECT_EQ(fds, count_fds());
	}
}

PROGRAM_NEEDS(module_missing());

TEST_HARNESS_MAIN
