// SPDX-License-Identifier: GPL-2.0
/* Which exported memory a use was meant for, and what becomes of IPC handles. */
#include "trace/judge.h"

#include "findings.h"
#include "kselftest_harness.h"

#define BASE UINT64_C(0xff00000040000000)
#define POOL (2 * MIB)
#define SIZE (64 * KIB)
#define INODE 70
#define EXPORTER 100
#define RECEIVER 200
#define FD 9

static struct pp_trace_ledger ledger;
static uint64_t now;

static struct pp_share *export(uint64_t start, uint64_t length, uint64_t inside)
{
	struct pp_share share = { { ++now },
				  INODE,
				  POOL,
				  1,
				  BASE + start,
				  length,
				  pp_known(start),
				  .pid = EXPORTER,
				  .inside = inside,
				  .by_handle = true,
				  .handle_fd = FD };

	share.exported = ++now;
	return pp_ledger_add(&ledger, &share);
}

static struct pp_aim aim_of(enum pp_use_type type, uint64_t offset, uint64_t length)
{
	return pp_trace_aim(&ledger, &(struct pp_use){ type, INODE, offset, length });
}

static enum pp_kind kind_of(enum pp_use_type type, uint64_t offset, uint64_t length)
{
	struct pp_use use = { type, INODE, offset, length };
	struct pp_aim aim = pp_trace_aim(&ledger, &use);
	struct pp_trace_record record = {};

	if (aim.meant)
		pp_trace_explain_miss(&use, &aim, &record);
	return record.finding.kind;
}

static struct pp_aim open_handle(uint64_t offset, bool is_bare)
{
	return pp_trace_aim(&ledger, &(struct pp_use){ PP_USE_IMPORT, INODE, offset, 1, RECEIVER,
						       true, is_bare });
}

TEST(each_miss_is_named_and_each_hit_is_not)
{
	static const struct {
		uint64_t offset, length;
		enum pp_kind kind;
	} uses[] = {
		{ SIZE + 8192, 4096, PP_KIND_NONE },
		{ SIZE, SIZE, PP_KIND_NONE },
		{ 0, POOL, PP_KIND_NONE },
		{ SIZE + 16384, 4096, PP_KIND_NONE },
		{ 8192, 4096, PP_POOL_OFFSET_MISSING },
		{ SIZE, 4096, PP_OFFSET_DROPPED },
		{ 0, SIZE, PP_OFFSET_DROPPED },
		{ 3 * SIZE, 4096, PP_OFFSET_WRONG },
	};

	export(SIZE, SIZE, 8192);
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		EXPECT_EQ(uses[i].kind,
			  kind_of(PP_USE_REGISTRATION, uses[i].offset, uses[i].length));
		EXPECT_EQ(uses[i].kind, kind_of(PP_USE_MAPPING, uses[i].offset, uses[i].length));
	}
}

TEST(range_of_the_allocations_length_misses_even_if_it_overlaps)
{
	export(4096, SIZE, 0);
	EXPECT_EQ(PP_POOL_OFFSET_MISSING, kind_of(PP_USE_MAPPING, 0, SIZE));
	EXPECT_EQ(PP_KIND_NONE, kind_of(PP_USE_MAPPING, 0, SIZE + 4096));
}

TEST(mapping_may_start_at_the_page_of_the_pointer)
{
	export(4096 + 512, 512, 8);
	EXPECT_EQ(PP_KIND_NONE, kind_of(PP_USE_MAPPING, 4096, 1024));
}

TEST(neighbour_is_the_target_until_it_has_been_reached)
{
	struct pp_share *first = export(0, SIZE, 0), *second = export(SIZE, SIZE, 0);

	EXPECT_EQ(first, aim_of(PP_USE_REGISTRATION, 0, SIZE).hit);
	EXPECT_EQ(NULL, aim_of(PP_USE_REGISTRATION, 0, SIZE).meant);
	first->reached[PP_USE_REGISTRATION] = ++now;
	EXPECT_EQ(second, aim_of(PP_USE_REGISTRATION, 0, SIZE).meant);
	EXPECT_EQ(NULL, aim_of(PP_USE_REGISTRATION, 0, SIZE / 2).meant);

	/* It was exported for another purpose, which it has served. */
	second->reached[PP_USE_IMPORT] = ++now;
	EXPECT_EQ(NULL, aim_of(PP_USE_REGISTRATION, 0, SIZE).meant);
}

TEST(later_export_outweighs_a_neighbour_that_has_had_its_use)
{
	struct pp_share *first = export(0, SIZE, 0), *second;

	first->reached[PP_USE_REGISTRATION] = ++now;
	second = export(SIZE, SIZE, 0);
	EXPECT_EQ(second, aim_of(PP_USE_MAPPING, 0, 4096).meant);
	EXPECT_TRUE(aim_of(PP_USE_MAPPING, 0, SIZE).is_weak);
	EXPECT_FALSE(aim_of(PP_USE_REGISTRATION, 0, SIZE).is_weak);
}

TEST(exported_pointer_binds_only_its_own_thread_and_its_first_use)
{
	struct pp_use use = { PP_USE_MAPPING, INODE, 0, 4096, EXPORTER };
	struct pp_share *share = export(0, SIZE, 8192);

	EXPECT_FALSE(pp_use_reaches(&use, share));
	use.thread++;
	EXPECT_TRUE(pp_use_reaches(&use, share));
	use.thread--;
	share->reached[PP_USE_REGISTRATION] = ++now;
	EXPECT_TRUE(pp_use_reaches(&use, share));
}

TEST(whole_handle_means_what_it_opens_and_a_bare_one_may_not)
{
	struct pp_share *first = export(0, SIZE, 0), *second = export(SIZE, SIZE, 0);

	first->reached[PP_USE_IMPORT] = ++now;
	EXPECT_EQ(NULL, open_handle(0, false).meant);
	EXPECT_EQ(second, open_handle(0, true).meant);

	/* Older runtimes make a bare handle for the first, which several processes may open. */
	first->handle_is_bare = true;
	EXPECT_EQ(NULL, open_handle(0, true).meant);
	first->holder = RECEIVER;
	EXPECT_EQ(second, open_handle(0, true).meant);
	second->by_handle = false;
	EXPECT_EQ(NULL, open_handle(0, true).meant);
}

TEST(freed_memory_is_meant_by_nothing)
{
	struct pp_share *share = export(SIZE, SIZE, 0);

	share->freed = ++now;
	EXPECT_EQ(NULL, aim_of(PP_USE_MAPPING, 0, SIZE).meant);
	EXPECT_EQ(share, aim_of(PP_USE_MAPPING, SIZE, SIZE).freed);
	share->only_unmapped = true;
	EXPECT_EQ(NULL, aim_of(PP_USE_MAPPING, SIZE, SIZE).freed);
}

TEST(opaque_handle_stands_for_the_latest_memory_that_had_it)
{
	struct pp_share *old = export(0, SIZE, 0), *new;
	struct pp_finding finding;

	EXPECT_TRUE(pp_trace_judge_open(old, INODE, &finding));
	EXPECT_TRUE(pp_trace_judge_open(old, 0, &finding));
	old->freed = ++now;
	EXPECT_FALSE(pp_trace_judge_open(old, 0, &finding));
	EXPECT_FAULT(finding, PP_STALE_HANDLE);

	new = export(0, SIZE, 0);
	new->inode = INODE + 1;
	ledger.inodes[new->ticket.place] = new->inode;
	EXPECT_EQ(new, pp_trace_find_handle(&ledger, EXPORTER, FD, 0, INODE));
	EXPECT_FALSE(pp_trace_judge_open(new, INODE, &finding));
	EXPECT_EQ(NULL, pp_trace_find_handle(&ledger, EXPORTER, FD, SIZE, INODE));
	EXPECT_EQ(NULL, pp_trace_find_handle(&ledger, RECEIVER, FD, 0, INODE));
}

TEST(mapping_outlives_a_free_only_in_a_pool_where_other_memory_has_come)
{
	struct pp_aim aim = { .freed = export(0, SIZE, 0) };
	uint64_t opened = ++now;
	struct pp_finding finding;

	aim.freed->freed = ++now;
	EXPECT_TRUE(pp_trace_judge_ipc_use(&aim, ++now, &finding));
	EXPECT_FALSE(pp_trace_judge_ipc_use(&aim, opened, &finding));
	EXPECT_FAULT(finding, PP_IPC_USE_AFTER_FREE);
	aim.hit = export(0, SIZE, 0);
	EXPECT_TRUE(pp_trace_judge_ipc_use(&aim, opened, &finding));
	aim.hit->object_id++;
	EXPECT_FALSE(pp_trace_judge_ipc_use(&aim, opened, &finding));
}

TEST(handle_of_an_interior_pointer_is_a_note_unless_it_has_the_displacement)
{
	struct pp_finding finding;

	EXPECT_TRUE(pp_trace_judge_handle(export(SIZE, SIZE, 0), SIZE, &finding));
	EXPECT_TRUE(pp_trace_judge_handle(export(SIZE, SIZE, 512), SIZE + 512, &finding));
	ASSERT_FALSE(pp_trace_judge_handle(export(SIZE, SIZE, 512), SIZE, &finding));
	EXPECT_NOTE(finding, "0x200 bytes");
}

TEST_HARNESS_MAIN
