// SPDX-License-Identifier: GPL-2.0
/* The calls for a NIC or a second GPU as the mover. */
#include "lib/api.h"
#include "lib/lab.h"

#define SIZE 0x10000
#define OFFSET 0x1123
#define LENGTH 0x2345
#define IOVA 0x7000123

PROGRAM_NEEDS(access("/sys/module/simnic", F_OK) || lab_gpu_count() < 2 ?
		      "needs peerprobe-lab --nic --gpus 2" :
		      NULL);

FIXTURE(movers)
{
	struct peerprobe_gpu *gpu;
	struct peerprobe_peer *peer;
	struct peerprobe_registration region;
	uint8_t *memory;
	uint8_t written[SIZE];
};

FIXTURE_VARIANT(movers)
{
	const char *engine, *name;
	unsigned int flags;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(movers, remote_key) { "rdma", "rxe0" };
FIXTURE_VARIANT_ADD(movers, local_key) { "rdma", "rxe0", PEERPROBE_REGISTER_LOCAL_KEY };
FIXTURE_VARIANT_ADD(movers, gpu) { "gpu", "gpu1" };
FIXTURE_VARIANT_ADD(movers, dma) { "dma", "dma0chan0" };
/* clang-format on */

FIXTURE_SETUP(movers)
{
	struct peerprobe_location location;

	ASSERT_OK(peerprobe_gpu_open("gpu0", &self->gpu));
	ASSERT_OK(peerprobe_alloc(self->gpu, PEERPROBE_MEMORY_DEVICE, PEERPROBE_ALLOC_EXPORT, SIZE,
				  (void **)&self->memory));
	fill_random(self->written, SIZE, 1);
	ASSERT_OK(peerprobe_copy(self->gpu, self->memory, self->written, SIZE));
	ASSERT_OK(peerprobe_query(peerprobe_gpu_context(self->gpu), self->memory, &location));
	self->region = (struct peerprobe_registration){
		location.fd, variant->flags, OFFSET, LENGTH, IOVA, peerprobe_gpu_address(self->gpu)
	};
	ASSERT_OK(peerprobe_peer_open_engine(NULL, self->region.gpu, variant->engine, &self->peer));
}

FIXTURE_TEARDOWN(movers)
{
	peerprobe_peer_close(self->peer);
}

TEST_F(movers, region_is_read_and_written_within_its_bounds)
{
	const char *placement, *evidence;
	struct peerprobe_import *import;
	static uint8_t got[SIZE];

	EXPECT_STREQ(variant->name, peerprobe_peer_name(self->peer));
	EXPECT_STREQ(variant->engine, peerprobe_peer_engine(self->peer));
	ASSERT_OK(peerprobe_register(self->peer, &self->region, &import));
	EXPECT_EQ(-ESTALE, peerprobe_write(import, OFFSET, got, 1));
	EXPECT_EQ(-ERANGE, peerprobe_read(import, OFFSET - 1, got, 1));
	EXPECT_EQ(-ERANGE, peerprobe_read(import, OFFSET, got, LENGTH + 1));

	ASSERT_OK(peerprobe_read(import, OFFSET, got, LENGTH));
	EXPECT_TRUE(same_bytes(self->written + OFFSET, got, LENGTH));
	fill_random(self->written + OFFSET, LENGTH, 2);
	ASSERT_OK(peerprobe_write(import, OFFSET, self->written + OFFSET, LENGTH));
	ASSERT_OK(peerprobe_copy(self->gpu, got, self->memory, SIZE));
	EXPECT_TRUE(same_bytes(self->written, got, SIZE));

	ASSERT_OK(peerprobe_import_placement(import, &placement, &evidence));
	EXPECT_STREQ("vram", placement ?: "");
	EXPECT_STREQ("table", evidence ?: "");
	peerprobe_release(import);

	self->region.length = SIZE;
	EXPECT_EQ(-ERANGE, peerprobe_register(self->peer, &self->region, &import));
}

/* To the module, the memory of a GPU that it was not told of is some device's registers. */
TEST_F(movers, no_transfer_leaves_ram_and_the_named_vram)
{
	struct peerprobe_import *import;
	uint8_t byte;

	self->region.gpu = NULL;
	self->region.flags |= PEERPROBE_REGISTER_MAY_MOVE;
	ASSERT_OK(peerprobe_register(self->peer, &self->region, &import));
	EXPECT_EQ(-EADDRNOTAVAIL, peerprobe_read(import, OFFSET, &byte, 1));
	peerprobe_release(import);
}

TEST_F(movers, card_is_no_peer_for_its_own_memory)
{
	struct peerprobe_import *import;
	struct peerprobe_peer *owner;

	self->region.flags |= PEERPROBE_REGISTER_MAY_MOVE;
	ASSERT_OK(peerprobe_peer_open_engine("gpu0", NULL, "gpu", &owner));
	EXPECT_EQ(-EINVAL, peerprobe_register(owner, &self->region, &import));
	peerprobe_peer_close(owner);
}

TEST(old_call_keeps_the_cpu_for_a_nic)
{
	struct peerprobe_peer *peer;

	ASSERT_OK(peerprobe_peer_open("rxe0", NULL, &peer));
	EXPECT_STREQ("cpu", peerprobe_peer_engine(peer));
	peerprobe_peer_close(peer);
	ASSERT_OK(peerprobe_peer_open_engine("rxe0", NULL, NULL, &peer));
	EXPECT_STREQ("rdma", peerprobe_peer_engine(peer));
	peerprobe_peer_close(peer);

	EXPECT_EQ(-EINVAL, peerprobe_peer_open_engine(NULL, NULL, "roce", &peer));
	EXPECT_EQ(-ENOENT, peerprobe_peer_open_engine("rxe0", NULL, "dma", &peer));
}

TEST_HARNESS_MAIN
