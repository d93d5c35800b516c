// SPDX-License-Identifier: GPL-2.0
/* The tracer's judgements: each finding and each note, beside its correct twin. */
#include "trace/judge.h"

#include "findings.h"
#include "kselftest_harness.h"

#define BASE UINT64_C(0xff00000040000000)
#define POOL (2 * MIB)
#define POOL_ID 5
#define INODE 70
#define OTHER_INODE 71
#define FD 9

static const struct pp_pools pools = { 2 * MIB | 16 * MIB, 2 * MIB };
static const char objects[2];

/* The runtime has one buffer object, with this size, at BASE, and another just below it. */
static uint64_t object_size = POOL;
static unsigned int questions;

static uint64_t object_id(struct _ze_context_handle_t *context, uint64_t address)
{
	questions++;
	if (address < BASE)
		return POOL_ID + 1;
	return address - BASE < object_size ? POOL_ID : 0;
}

/* 100 bytes from byte 128 of an exported allocation at @start in the pool, registered rightly. */
static struct pp_registration pooled(uint64_t start, uint64_t length)
{
	struct pp_allocation allocation = { .interval = { BASE + start, length },
					    .type = PEERPROBE_MEMORY_DEVICE,
					    .inode = INODE };
	struct pp_seen_dmabuf pool = { .size = POOL, .allocations = 1, .object_id = POOL_ID };

	return (struct pp_registration){
		.claim = { .pointer = (void *)(BASE + start + 128),
			   .length = 100,
			   .fd = FD,
			   .flags = PEERPROBE_CLAIM_IOVA,
			   .offset = start + 128,
			   .iova = BASE + start + 128 },
		.inode = INODE,
		.dmabuf_size = POOL,
		.allocation = allocation,
		.given = pool,
		.own = pool,
	};
}

/* The same, by the fd that a neighbour in the pool exported. */
static struct pp_registration borrowed(void)
{
	struct pp_registration seen = pooled(4096, 4096);

	seen.allocation.inode = 0;
	seen.own = (struct pp_seen_dmabuf){};
	return seen;
}

/* The second half of a physical object, mapped at BASE. */
static struct pp_registration mapped(void)
{
	struct pp_registration seen = pooled(0, 2 * MIB);

	seen.allocation.physical = &objects[0];
	seen.allocation.mapping_offset = 2 * MIB;
	seen.given.last = seen.allocation;
	seen.dmabuf_size = 4 * MIB;
	seen.claim.offset += 2 * MIB;
	return seen;
}

static struct pp_facts facts_of(struct pp_registration seen)
{
	return pp_trace_facts(&seen, &(struct pp_runtime){ pools, object_id });
}

static struct pp_finding judged(struct pp_registration seen)
{
	struct pp_facts facts = facts_of(seen);
	struct pp_finding finding;

	pp_claim_judge(&seen.claim, &facts, &finding);
	return finding;
}

TEST(start_is_found_anywhere_in_a_pool)
{
	for (uint64_t start = 0; start < POOL; start += PP_POOL_ALIGNMENT) {
		struct pp_registration seen = pooled(start, PP_POOL_ALIGNMENT);

		ASSERT_EQ(start + 128, facts_of(seen).true_offset);
		ASSERT_EQ(PP_PASS, judged(seen).verdict);
	}
}

TEST(each_wrong_claim_is_named)
{
	static const struct {
		enum pp_kind kind;
		uint64_t offset, length;
	} claims[] = {
		{ PP_POOL_OFFSET_MISSING, 128, 100 },
		{ PP_OFFSET_DROPPED, 4096, 100 },
		{ PP_OFFSET_IS_ADDRESS, BASE + 4096 + 128, 100 },
		{ PP_OFFSET_WRONG, 8192 + 128, 100 },
		{ PP_IOVA_MISALIGNED, 4096 + 129, 100 },
		{ PP_RANGE_NOT_COVERED, 4096 + 128, POOL },
	};
	struct pp_registration seen = pooled(4096, 4096);

	EXPECT_EQ(PP_PASS, judged(seen).verdict);
	for (size_t i = 0; i < ARRAY_SIZE(claims); i++) {
		seen.claim.offset = claims[i].offset;
		seen.claim.length = claims[i].length;
		EXPECT_FAULT(judged(seen), claims[i].kind);
	}
}

TEST(mapping_starts_where_it_was_mapped)
{
	struct pp_registration seen = mapped();

	EXPECT_EQ(PP_PASS, judged(seen).verdict);
	seen.claim.offset = 128;
	EXPECT_FAULT(judged(seen), PP_MAPPING_OFFSET_MISSING);
}

TEST(memory_that_no_pool_holds_starts_at_0_without_a_search)
{
	static const uint64_t lengths[][2] = { { 4096, 64 * KIB },
					       { POOL, POOL },
					       { 5 * GIB, 6 * GIB } };
	struct pp_registration seen;

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		seen = pooled(0, lengths[i][0]);
		seen.dmabuf_size = lengths[i][1];
		EXPECT_EQ(PP_PASS, judged(seen).verdict);
	}
	EXPECT_EQ(0, questions);
	seen.claim.pointer = (void *)(BASE + 4 * GIB + 128);
	EXPECT_FAULT(judged(seen), PP_OFFSET_TRUNCATED);
}

TEST(id_that_does_not_span_the_dmabuf_is_believed_only_of_a_reused_object)
{
	object_size = MIB + 4096;
	EXPECT_EQ(PP_PASS, judged(pooled(0, MIB + 1)).verdict);
	EXPECT_EQ(PP_SKIP, judged(pooled(0, MIB)).verdict);
	EXPECT_EQ(PP_SKIP, judged(pooled(512, MIB + 1)).verdict);
}

TEST(fd_of_other_memory_is_stale_unless_it_may_be_another_tiles)
{
	struct pp_registration seen = pooled(0, POOL);

	seen.inode = OTHER_INODE;
	EXPECT_FAULT(judged(seen), PP_STALE_HANDLE);
	seen.allocation.interval.length = 2 * POOL;
	EXPECT_EQ(PP_SKIP, judged(seen).verdict);
}

TEST(closed_fd_is_stale_even_if_the_memory_was_never_exported)
{
	struct pp_registration seen = borrowed();

	seen.inode = 0;
	seen.dmabuf_size = 0;
	EXPECT_FAULT(judged(seen), PP_STALE_HANDLE);
	EXPECT_EQ(PEERPROBE_EVIDENCE_NONE, facts_of(seen).evidence);
}

TEST(neighbours_fd_is_right_only_in_the_same_pool)
{
	struct pp_registration seen = borrowed();

	EXPECT_EQ(PP_PASS, judged(seen).verdict);
	seen.given.object_id = POOL_ID + 1;
	EXPECT_FAULT(judged(seen), PP_STALE_HANDLE);

	/* An import has an id of its own, so the ids prove nothing. */
	seen.given.imported = true;
	EXPECT_EQ(PP_SKIP, judged(seen).verdict);
	seen.given.imported = false;
	seen.allocation.imported = true;
	EXPECT_EQ(PP_SKIP, judged(seen).verdict);
}

TEST(unseen_export_is_undecided_unless_the_memory_has_none)
{
	struct pp_registration seen = borrowed();

	seen.given = (struct pp_seen_dmabuf){};
	EXPECT_EQ(PP_SKIP, judged(seen).verdict);
	seen.allocation.type = PEERPROBE_MEMORY_SHARED;
	EXPECT_FAULT(judged(seen), PP_STALE_HANDLE);
}

TEST(other_mappings_fd_is_right_only_for_the_same_live_object)
{
	struct pp_registration seen = mapped();

	seen.allocation.inode = 0;
	EXPECT_EQ(PP_PASS, judged(seen).verdict);
	seen.given.allocations = 0;
	EXPECT_EQ(PP_SKIP, judged(seen).verdict);
	seen.given.last.physical = &objects[1];
	EXPECT_FAULT(judged(seen), PP_STALE_HANDLE);
}

TEST(victim_is_the_allocation_whose_bytes_the_nic_would_reach)
{
	struct pp_registration seen = pooled(8192, 4096);
	struct pp_allocation victim = pooled(0, 4096).allocation;
	struct pp_facts facts = facts_of(seen);

	seen.claim.offset = 128;
	EXPECT_EQ(BASE + 128, pp_trace_reached(&seen, &facts));
	victim.physical = &objects[0];
	pp_trace_add_victim(&seen, &victim, &facts);
	EXPECT_EQ(0, facts.peer_got);
	victim.physical = NULL;
	pp_trace_add_victim(&seen, &victim, &facts);
	EXPECT_EQ(BASE + 128, facts.peer_got);
	EXPECT_EQ(BASE, facts.peer_got_base);

	EXPECT_EQ(0, pp_trace_reached(&seen, &(struct pp_facts){ .dmabuf_size = POOL }));
	seen.claim.offset = POOL;
	EXPECT_EQ(0, pp_trace_reached(&seen, &facts));
}

TEST(undecided_registration_is_a_note_and_is_not_judged)
{
	struct pp_trace_record stray = {}, unplaced = { .finding.verdict = PP_SKIP };
	struct peerprobe_claim claim = {};

	EXPECT_EQ(1 << PP_COUNT_UNDECIDED, pp_trace_conclude(&claim, NULL, &stray));
	EXPECT_NOTE(stray.finding, "no live Level Zero allocation");
	EXPECT_EQ(1 << PP_COUNT_UNDECIDED,
		  pp_trace_conclude(&claim, &(struct pp_facts){}, &unplaced));
	EXPECT_NOTE(unplaced.finding, "try --confirm");
}

TEST(only_content_read_by_a_device_in_vram_counts_as_peer_to_peer)
{
	const unsigned int decided = 1 << PP_COUNT_JUDGED;
	const unsigned int confirmed = decided | 1 << PP_COUNT_CONFIRMED;
	struct pp_facts facts = { .evidence = PEERPROBE_EVIDENCE_CONTENT,
				  .engine = PP_ENGINE_DMA,
				  .placement = PP_PLACEMENT_VRAM };
	struct pp_trace_record record = {};
	struct peerprobe_claim claim = {};

	EXPECT_EQ(confirmed | 1 << PP_COUNT_PEER_TO_PEER,
		  pp_trace_conclude(&claim, &facts, &record));
	facts.evidence = PEERPROBE_EVIDENCE_DERIVED;
	EXPECT_EQ(decided, pp_trace_conclude(&claim, &facts, &record));
	facts.evidence = PEERPROBE_EVIDENCE_CONTENT;
	facts.placement = PP_PLACEMENT_MIXED;
	EXPECT_EQ(confirmed, pp_trace_conclude(&claim, &facts, &record));
	facts.placement = PP_PLACEMENT_VRAM;
	facts.engine = PP_ENGINE_CPU;
	EXPECT_EQ(confirmed, pp_trace_conclude(&claim, &facts, &record));
	EXPECT_EQ(PP_PASS, record.finding.verdict);
}

TEST(finding_records_a_true_offset_only_if_it_is_known)
{
	struct pp_trace_record record = { .finding.verdict = PP_FAIL };
	struct pp_registration seen = pooled(4096, 4096);
	struct pp_facts facts = facts_of(seen);

	seen.claim.offset = 128;
	EXPECT_EQ(1 << PP_COUNT_JUDGED, pp_trace_conclude(&seen.claim, &facts, &record));
	EXPECT_EQ(PP_FAIL, record.finding.verdict);
	EXPECT_EQ(128, record.claimed_offset.value);
	EXPECT_TRUE(record.true_offset.known && record.true_offset.value == 4096 + 128);
	pp_trace_conclude(&seen.claim, &(struct pp_facts){}, &record);
	EXPECT_FALSE(record.true_offset.known || record.dmabuf_size.known);
}

TEST(compression_is_a_note_unless_something_undid_it)
{
	struct pp_registration seen = pooled(4096, 4096);
	struct pp_finding finding;

	EXPECT_TRUE(pp_trace_judge_compression(&seen, PP_STAYS_COMPRESSED, &finding));
	seen.allocation.compressible = true;
	EXPECT_TRUE(pp_trace_judge_compression(&seen, PP_NOT_COMPRESSED, &finding));
	ASSERT_FALSE(pp_trace_judge_compression(&seen, PP_COMPRESSED_UNTIL_SHARED, &finding));
	EXPECT_NOTE(finding, "first byte is free");
	EXPECT_EQ(PP_MEMORY_COMPRESSED, finding.kind);

	seen.given.decompressed = true;
	EXPECT_TRUE(pp_trace_judge_compression(&seen, PP_COMPRESSED_UNTIL_SHARED, &finding));
	ASSERT_FALSE(pp_trace_judge_compression(&seen, PP_STAYS_COMPRESSED, &finding));
	EXPECT_NOTE(finding, "nothing decompresses");

	seen.given = (struct pp_seen_dmabuf){};
	EXPECT_TRUE(pp_trace_judge_compression(&seen, PP_COMPRESSED_UNTIL_SHARED, &finding));
}

TEST(plain_registration_is_a_note_for_device_memory_only)
{
	struct pp_allocation allocation = { .type = PEERPROBE_MEMORY_HOST };
	struct pp_finding finding;

	EXPECT_TRUE(pp_trace_judge_plain_registration(&allocation, &finding));
	allocation.type = PEERPROBE_MEMORY_DEVICE;
	ASSERT_FALSE(pp_trace_judge_plain_registration(&allocation, &finding));
	EXPECT_NOTE(finding, "ibv_reg_dmabuf_mr()");
}

TEST(closing_the_drivers_fd_is_wrong_until_its_number_is_reused)
{
	struct pp_finding finding;

	EXPECT_TRUE(pp_trace_judge_close(INODE, FD, 0, &finding));
	EXPECT_TRUE(pp_trace_judge_close(INODE, FD, OTHER_INODE, &finding));
	ASSERT_FALSE(pp_trace_judge_close(INODE, FD, INODE, &finding));
	EXPECT_FAULT(finding, PP_FD_WRONG_CLOSE);
}

TEST(export_of_a_lost_fd_reveals_a_wrong_close)
{
	struct pp_allocation exported = { .inode = INODE }, unseen = {};
	struct pp_finding finding;

	EXPECT_TRUE(pp_trace_judge_export(&exported, FD, INODE, &finding));
	EXPECT_TRUE(pp_trace_judge_export(&unseen, FD, INODE, &finding));
	EXPECT_FALSE(pp_trace_judge_export(&unseen, FD, 0, &finding));
	ASSERT_FALSE(pp_trace_judge_export(&exported, FD, OTHER_INODE, &finding));
	EXPECT_FAULT(finding, PP_FD_WRONG_CLOSE);
}

TEST(refusal_has_a_cause_for_each_errno)
{
	static const struct {
		int error;
		bool lacks_dmabufs;
		const char *words;
	} cases[] = {
		{ EOPNOTSUPP, true, "no dma-buf support" },
		{ EOPNOTSUPP, false, "no route" },
		{ ENOMEM, false, "tables are full" },
		{ EIO, false, "failed while mapping" },
	};
	struct pp_finding finding;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		pp_trace_explain_refusal(cases[i].error, cases[i].lacks_dmabufs, &finding);
		EXPECT_FAULT(finding, PP_REGISTRATION_REFUSED);
		EXPECT_NE(NULL, strstr(finding.reason, cases[i].words));
		EXPECT_NE(NULL, strstr(finding.reason, strerror(cases[i].error)));
	}
}

TEST(only_freed_vram_that_something_holds_is_counted)
{
	struct pp_seen_dmabuf dmabuf = { .size = POOL, .last = pooled(0, POOL).allocation };
	struct pp_shortage shortage = {};

	EXPECT_FALSE(pp_trace_count_held(&dmabuf, pools, &shortage));
	dmabuf.holders.imports = 1;
	EXPECT_TRUE(pp_trace_count_held(&dmabuf, pools, &shortage));
	dmabuf.allocations = 1;
	EXPECT_FALSE(pp_trace_count_held(&dmabuf, pools, &shortage));
	dmabuf.allocations = 0;
	dmabuf.last.interval.length = 4096;
	EXPECT_FALSE(pp_trace_count_held(&dmabuf, pools, &shortage));
	EXPECT_EQ(POOL, shortage.held);
}

TEST(held_vram_is_a_finding_only_if_the_allocation_would_have_fitted)
{
	static const struct {
		uint64_t wanted, live, held;
		bool fine;
	} cases[] = { { 1, 7, 1, false },
		      { 4, 2, 3, false },
		      { 4, 0, 1, true },
		      { 9, 0, 1, true },
		      { 1, 8, 0, true } };
	struct pp_finding finding;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pp_shortage shortage = { cases[i].wanted * GIB, 8 * GIB, cases[i].live * GIB,
						cases[i].held * GIB };

		EXPECT_EQ(cases[i].fine, pp_trace_judge_shortage(&shortage, &finding));
	}
}

TEST(one_fd_more_than_is_allowed_is_a_leak)
{
	static const struct {
		unsigned int allocations, registrations, allowed;
		const char *reason;
	} cases[] = {
		{ 0, 0, 0, "1 fd of its dma-buf stayed open after the memory was freed" },
		{ 0, 2, 2, "3 fds of its dma-buf stayed open after the memory was freed" },
		{ 3, 2, 12, "13 fds of its dma-buf stayed open" },
	};
	struct pp_finding finding;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pp_seen_dmabuf dmabuf = { .allocations = cases[i].allocations,
						 .registrations = cases[i].registrations,
						 .holders.fds = cases[i].allowed };

		EXPECT_TRUE(pp_trace_judge_exit(&dmabuf, &finding));
		dmabuf.holders.fds++;
		ASSERT_FALSE(pp_trace_judge_exit(&dmabuf, &finding));
		EXPECT_FAULT(finding, PP_FD_LEAK);
		EXPECT_STREQ(cases[i].reason, finding.reason);
	}
}

TEST(bare_handle_is_a_note_only_at_a_pools_size)
{
	struct pp_finding finding;

	for (uint64_t size = MIB; size <= 32 * MIB; size += MIB) {
		struct pp_allocation opened = { .interval = { BASE, size } };

		ASSERT_EQ(size != 2 * MIB && size != 16 * MIB,
			  pp_trace_judge_bare_handle(&opened, pools, &finding));
	}
	EXPECT_NOTE(finding, "pool offset is lost");
}

TEST_HARNESS_MAIN
