// SPDX-License-Identifier: GPL-2.0
#include "judge/claim.h"

#include "kselftest_harness.h"

#define BASE UINT64_C(0xffffffff00200000)

static const struct {
	const char *kind;
	uint64_t start; /* of the allocation in its dma-buf */
	uint64_t inside;
	uint64_t offset;
	uint64_t length;
	uint64_t size; /* of the allocation */
	uint64_t dmabuf_size;
} cases[] = {
	{ "right", 0x1000, 128, 0x1080, 100, 4096, 2 * MIB },
	/* Clients round a registration up to whole pages. */
	{ "right", 0x1000, 0, 0x1000, 4096, 100, 2 * MIB },
	{ "pool-offset-missing", 0x1000, 0, 0, 100, 4096, 2 * MIB },
	{ "pool-offset-missing", 0x200, 128, 128, 100, 512, 2 * MIB },
	{ "offset-dropped", 0, 128, 0, 100, 4096, 4096 },
	{ "offset-dropped", 0x1000, 128, 0x1000, 100, 4096, 2 * MIB },
	{ "offset-is-address", 0, 128, BASE + 128, 100, 4096, 4096 },
	{ "offset-is-address", 0, 8192, BASE, 100, MIB, MIB },
	{ "offset-truncated", 0, 4 * GIB, 0, 100, 5 * GIB, 5 * GIB },
	{ "offset-truncated", 0, 2 * GIB, 0xffffffff80000000, 100, 3 * GIB, 3 * GIB },
	{ "offset-wrong", 0, 0, 8192, 100, MIB, MIB },
	{ "iova-misaligned", 0, 4096 + 128, 4096, 100, MIB, MIB },
	{ "range-not-covered", 0, 0, 0, 64 * MIB, 64 * MIB, 32 * MIB },
	{ "range-not-covered", 0, 40 * MIB, 40 * MIB, 1, 64 * MIB, 32 * MIB },
	{ "range-not-covered", 0, 1, 1, UINT64_MAX, MIB, MIB },
	{ "stale-handle", 0, 0, 0, 1, MIB, 0 },
};

TEST(mistakes_are_named_by_their_arithmetic)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct peerprobe_claim claim = {
			.pointer = (void *)(BASE + cases[i].inside),
			.length = cases[i].length,
			.flags = PEERPROBE_CLAIM_IOVA,
			.offset = cases[i].offset,
			.iova = cases[i].start + cases[i].inside,
		};
		struct pp_facts facts = {
			.base = BASE,
			.length = cases[i].size,
			.dmabuf_size = cases[i].dmabuf_size,
			.evidence = PEERPROBE_EVIDENCE_DERIVED,
			.true_offset = cases[i].start + cases[i].inside,
		};
		struct pp_finding finding;
		bool right = pp_claim_judge(&claim, &facts, &finding);

		EXPECT_STREQ(cases[i].kind, pp_kinds[finding.kind].name ?: "right");
		EXPECT_EQ(right, finding.verdict == PP_PASS);
	}
}

TEST(without_a_true_offset_nothing_is_right)
{
	struct peerprobe_claim claim = { .pointer = (void *)BASE, .length = 1 };
	struct pp_facts facts = { .base = BASE, .length = 1, .dmabuf_size = 4096 };
	struct pp_finding finding;

	EXPECT_FALSE(pp_claim_judge(&claim, &facts, &finding));
	EXPECT_EQ(PP_SKIP, finding.verdict);
}

TEST(range_ends_with_its_mapping_though_the_dmabuf_goes_on)
{
	struct peerprobe_claim claim = { .pointer = (void *)BASE, .length = 2 * MIB + 1 };
	struct pp_facts facts = {
		.type = PEERPROBE_MEMORY_DEVICE,
		.base = BASE,
		.length = 2 * MIB,
		.is_mapping = true,
		.dmabuf_size = 4 * MIB,
		.evidence = PEERPROBE_EVIDENCE_DERIVED,
	};
	struct pp_finding finding;

	pp_claim_judge(&claim, &facts, &finding);
	EXPECT_EQ(PP_RANGE_NOT_COVERED, finding.kind);
}

TEST_HARNESS_MAIN
