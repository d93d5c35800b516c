// SPDX-License-Identifier: GPL-2.0
/* Claims and allocation events, on a runtime that pools. */
#include "lib/api.h"
#include "lib/lab.h"

#define SIZE 4096
#define COUNT 3

FIXTURE(claims)
{
	struct peerprobe_gpu *gpu;
	uint8_t *memory[COUNT];
	struct peerprobe_claim claim;
	struct peerprobe_verdict verdict;
};

FIXTURE_VARIANT(claims)
{
	enum peerprobe_memory type;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(claims, device) { PEERPROBE_MEMORY_DEVICE };
FIXTURE_VARIANT_ADD(claims, host) { PEERPROBE_MEMORY_HOST };
/* clang-format on */

/* Three allocations of zeros at 0, 4 and 8 KiB of one pool, and the truth about the second. */
FIXTURE_SETUP(claims)
{
	struct peerprobe_location location;

	REQUIRE_LAB();
	ASSERT_OK(peerprobe_gpu_open(NULL, &self->gpu));
	for (int i = 0; i < COUNT; i++)
		ASSERT_OK(peerprobe_alloc(self->gpu, variant->type, 0, SIZE,
					  (void **)&self->memory[i]));
	self->claim = (struct peerprobe_claim){ peerprobe_gpu_context(self->gpu), self->memory[1],
						SIZE };
	ASSERT_OK(peerprobe_query(self->claim.context, self->memory[1], &location));
	self->claim.fd = location.fd;
	self->claim.offset = 0x1000;
}

FIXTURE_TEARDOWN(claims)
{
}

static int write_noise(struct peerprobe_gpu *gpu, void *memory, uint64_t seed)
{
	uint8_t noise[SIZE];

	fill_random(noise, SIZE, seed);
	return peerprobe_copy(gpu, memory, noise, SIZE);
}

#define EXPECT_VERDICT(flags, wanted, wanted_kind)                                      \
	do {                                                                            \
		ASSERT_OK(peerprobe_verify(NULL, &self->claim, flags, &self->verdict)); \
		EXPECT_EQ(PEERPROBE_##wanted, self->verdict.outcome)                    \
		TH_LOG("%s", self->verdict.reason);                                     \
		EXPECT_STREQ(wanted_kind, self->verdict.kind ?: "");                    \
	} while (0)

TEST_F(claims, content_proves_and_refutes)
{
	for (int i = 0; i < COUNT; i++)
		ASSERT_OK(write_noise(self->gpu, self->memory[i], i));
	EXPECT_VERDICT(0, RIGHT, "");
	EXPECT_EQ(PEERPROBE_EVIDENCE_CONTENT, self->verdict.evidence);

	EXPECT_STREQ("dma", self->verdict.engine);
	EXPECT_STREQ(variant->type == PEERPROBE_MEMORY_HOST ? "system" : "vram",
		     self->verdict.placement);

	self->claim.offset = 0;
	EXPECT_VERDICT(0, WRONG, "pool-offset-missing");
	EXPECT_EQ(0x1000, self->verdict.true_offset);
	EXPECT_EQ(self->memory[0], self->verdict.peer_got);

	self->claim.pointer = self->memory[1] + SIZE - 1;
	self->claim.length = 1;
	self->claim.offset = 0x2003;
	EXPECT_VERDICT(0, WRONG, "offset-wrong");
	EXPECT_EQ(0x1fff, self->verdict.true_offset);
	EXPECT_EQ(PEERPROBE_EVIDENCE_CONTENT, self->verdict.evidence);
	EXPECT_EQ(self->memory[2] + 3, self->verdict.peer_got);
	EXPECT_EQ(self->memory[2], self->verdict.peer_got_base);

	self->claim.offset = 0x1fff;
	self->claim.flags = PEERPROBE_CLAIM_IOVA;
	EXPECT_VERDICT(0, WRONG, "iova-misaligned");
	self->claim.iova = 0xfff;
	EXPECT_VERDICT(0, RIGHT, "");
}

TEST_F(claims, equal_bytes_cannot_decide_but_a_tag_can_and_is_taken_back)
{
	uint8_t before[SIZE], after[SIZE];

	EXPECT_VERDICT(0, UNDECIDED, "");
	EXPECT_EQ(PEERPROBE_EVIDENCE_DERIVED, self->verdict.evidence);
	EXPECT_VERDICT(PEERPROBE_VERIFY_MAY_TAG, RIGHT, "");

	for (int i = 0; i < COUNT; i++)
		ASSERT_OK(write_noise(self->gpu, self->memory[i], 1));
	self->claim.offset = 0;
	EXPECT_VERDICT(0, UNDECIDED, "pool-offset-missing");
	EXPECT_VERDICT(PEERPROBE_VERIFY_MAY_TAG, WRONG, "pool-offset-missing");

	fill_random(before, SIZE, 1);
	for (int i = 0; i < COUNT; i++) {
		ASSERT_OK(peerprobe_copy(self->gpu, after, self->memory[i], SIZE));
		EXPECT_TRUE(same_bytes(before, after, SIZE));
	}
}

TEST_F(claims, fd_of_something_else_is_stale)
{
	struct buffer other;

	ASSERT_EQ(0, buffer_from_udmabuf(&other, 2 * SIZE));
	self->claim.fd = other.fd;
	EXPECT_VERDICT(0, WRONG, "stale-handle");
	self->claim.fd = open("/dev/null", O_RDONLY);
	EXPECT_VERDICT(0, WRONG, "stale-handle");
	self->claim.pointer = &other;
	EXPECT_VERDICT(0, UNDECIDED, "");

	EXPECT_EQ(-EINVAL, peerprobe_verify(NULL, &self->claim, 2, &self->verdict));
	self->claim.fd = -1;
	EXPECT_EQ(-EBADF, peerprobe_verify(NULL, &self->claim, 0, &self->verdict));
}

TEST_F(claims, comparison_goes_by_dmabuf_and_not_by_fd)
{
	struct peerprobe_claim other = { .fd = dup(self->claim.fd),
					 .offset = 0x1000,
					 .length = SIZE };
	enum peerprobe_relation relation;
	struct buffer foreign;

	ASSERT_OK(peerprobe_compare(&self->claim, &other, &relation));
	EXPECT_EQ(PEERPROBE_SAME, relation);
	for (other.offset = 0; other.offset < 2; other.offset++) {
		ASSERT_OK(peerprobe_compare(&self->claim, &other, &relation));
		EXPECT_EQ(other.offset ? PEERPROBE_OVERLAPPING : PEERPROBE_DISJOINT, relation);
	}
	ASSERT_EQ(0, buffer_from_udmabuf(&foreign, 2 * SIZE));
	other.fd = foreign.fd;
	ASSERT_OK(peerprobe_compare(&self->claim, &other, &relation));
	EXPECT_EQ(PEERPROBE_DISJOINT, relation);
	other.fd = STDERR_FILENO;
	EXPECT_EQ(-EMEDIUMTYPE, peerprobe_compare(&self->claim, &other, &relation));
}

/* Verify a true claim about new device memory, with simgpu acting as @exporter. */
static void verify_under(struct __test_metadata *_metadata, const char *exporter,
			 struct peerprobe_verdict *verdict)
{
	struct peerprobe_claim claim = { .length = SIZE };
	struct peerprobe_location location;
	struct peerprobe_gpu *gpu;
	void *memory;

	ASSERT_EQ(0, lab_set_exporter(exporter));
	ASSERT_OK(peerprobe_gpu_open(NULL, &gpu));
	ASSERT_OK(peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, SIZE, &memory));
	ASSERT_OK(write_noise(gpu, memory, 1));
	claim.context = peerprobe_gpu_context(gpu);
	claim.pointer = memory;
	ASSERT_OK(peerprobe_query(claim.context, memory, &location));
	claim.fd = location.fd;
	claim.offset = location.offset;
	ASSERT_OK(peerprobe_verify(NULL, &claim, 0, verdict));
}

FIXTURE(i915)
{
	struct peerprobe_verdict verdict;
};

FIXTURE_SETUP(i915)
{
	REQUIRE_LAB();
}

FIXTURE_TEARDOWN(i915)
{
	lab_set_exporter("xe");
}

TEST_F(i915, intels_driver_allows_a_proof_in_vram)
{
	verify_under(_metadata, "intel-i915", &self->verdict);
	ASSERT_EQ(PEERPROBE_RIGHT, self->verdict.outcome);
	EXPECT_EQ(PEERPROBE_EVIDENCE_CONTENT, self->verdict.evidence);
	EXPECT_STREQ("vram", self->verdict.placement);
}

TEST_F(i915, upstream_driver_is_left_alone_and_the_remedy_says_so)
{
	verify_under(_metadata, "i915", &self->verdict);
	ASSERT_EQ(PEERPROBE_UNDECIDED, self->verdict.outcome);
	EXPECT_NE(NULL, strstr(self->verdict.reason, "could move the program's memory"));
	EXPECT_NE(NULL, strstr(self->verdict.remedy, "i915"));
}

static struct peerprobe_event events[32];
static int event_count;

static void record_event(const struct peerprobe_event *event, void *data)
{
	if (event_count < (int)ARRAY_SIZE(events))
		events[event_count++] = *event;
}

TEST(each_allocation_gives_one_matching_pair)
{
	struct peerprobe_watch *watch;
	struct peerprobe_gpu *gpu;
	void *early, *memory;

	if (peerprobe_gpu_open(NULL, &gpu))
		SKIP(return, "%s", peerprobe_error());
	ASSERT_OK(peerprobe_alloc(gpu, PEERPROBE_MEMORY_HOST, 0, SIZE, &early));
	ASSERT_OK(peerprobe_watch_start(record_event, NULL, &watch));
	peerprobe_free(gpu, early);
	EXPECT_NE(0, peerprobe_alloc(gpu, PEERPROBE_MEMORY_DEVICE, 0, 1UL << 50, &memory));
	EXPECT_EQ(0, event_count);

	for (int i = 0; i < 6; i++) {
		enum peerprobe_memory type = PEERPROBE_MEMORY_HOST + i % 3;
		size_t size = i < 3 ? 100 : 3 << 20;

		event_count = 0;
		ASSERT_OK(peerprobe_alloc(gpu, type, 0, size, &memory));
		EXPECT_EQ(1, event_count);
		peerprobe_free(gpu, memory);
		ASSERT_EQ(2, event_count);
		for (int freed = 0; freed < 2; freed++) {
			EXPECT_EQ(freed, events[freed].freed);
			EXPECT_EQ(type, events[freed].type);
			EXPECT_EQ(memory, events[freed].pointer);
			EXPECT_EQ(size, events[freed].size);
			EXPECT_EQ(peerprobe_gpu_context(gpu), events[freed].context);
		}
	}

	ASSERT_OK(peerprobe_alloc(gpu, PEERPROBE_MEMORY_HOST, 0, SIZE, &memory));
	peerprobe_gpu_close(gpu);
	ASSERT_EQ(4, event_count);
	EXPECT_EQ(1, events[3].freed);

	peerprobe_watch_stop(watch);
	ASSERT_OK(peerprobe_gpu_open(NULL, &gpu));
	ASSERT_OK(peerprobe_alloc(gpu, PEERPROBE_MEMORY_HOST, 0, SIZE, &memory));
	EXPECT_EQ(4, event_count);
}

PROGRAM_NEEDS(module_missing());

TEST_HARNESS_MAIN
