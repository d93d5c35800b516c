// SPDX-License-Identifier: GPL-2.0
/* The whole default check on the fake GPU and mover: healthy, and with each fault of the lab. */
#include <sys/resource.h>
#include <sys/syscall.h>

#include "fake_peer.h"
#include "harness/matrix.h"

#include "kselftest_harness.h"

static struct tally {
	unsigned int verdicts[PP_SKIP + 1];
	unsigned int peer_to_peer, with_segments;
	unsigned int failures[PP_KIND_COUNT];
	struct pp_finding first_failure;
	struct pp_result last;
	unsigned int exhausted, pooled_at_zero, untested_pools;
	bool complete;
} seen;

static bool count(void *unused, const struct pp_result *result)
{
	const struct pp_finding *finding = &result->finding;

	if (finding->verdict == PP_FAIL && !seen.verdicts[PP_FAIL])
		seen.first_failure = *finding;
	seen.verdicts[finding->verdict]++;
	seen.failures[finding->kind] += finding->verdict == PP_FAIL;
	seen.last = *result;
	seen.exhausted += finding->verdict == PP_SKIP && finding->kind == PP_RESOURCE_EXHAUSTED;
	seen.pooled_at_zero += !strcmp(result->style, "pooled") && result->size <= MIB &&
			       result->true_offset.known && !result->true_offset.value;
	seen.untested_pools += !!strstr(finding->reason, "pool offsets went untested");
	seen.with_segments += result->segments.known;
	seen.peer_to_peer += finding->verdict == PP_PASS &&
			     pp_is_peer_to_peer(result->engine, result->placement);
	return true;
}

static void check(enum fake_witness witness)
{
	struct pp_route route = fake_route(witness);
	struct pp_plan plan = {};
	struct pp_matrix matrix = { &plan, &route, &fake_workspace, "", { count } };

	seen = (struct tally){ .complete = true };
	pp_plan_complete(&plan);
	for (size_t i = 0; seen.complete && i < plan.sources.count; i++)
		seen.complete = pp_matrix_run(&matrix,
					      fake_source(&pp_sources[plan.sources.items[i]]));
	peerprobe_peer_close(route.peer);
}

#define EXPECT_TALLY(passed, skipped, by_peer)                                                \
	do {                                                                                  \
		EXPECT_EQ(0, seen.verdicts[PP_FAIL]) TH_LOG("%s", seen.first_failure.reason); \
		EXPECT_EQ(passed, seen.verdicts[PP_PASS]);                                    \
		EXPECT_EQ(skipped, seen.verdicts[PP_SKIP]);                                   \
		EXPECT_EQ(by_peer, seen.peer_to_peer);                                        \
	} while (0)

TEST(healthy_machine_has_the_same_results_as_the_lab)
{
	check(WITH_TABLE);
	EXPECT_TALLY(509, 244, 202);
}

/* The two move cases and the two unmap cases need a table. */
TEST(witness_without_a_table_proves_the_same_transfers)
{
	check(WITHOUT_TABLE);
	EXPECT_TALLY(505, 248, 200);
	EXPECT_EQ(0, seen.with_segments);
}

TEST(nothing_is_peer_to_peer_without_a_witness)
{
	check(NO_WITNESS);
	EXPECT_TALLY(505, 248, 0);
}

TEST(new_engine_is_not_peer_to_peer_until_it_is_known_for_a_device)
{
	EXPECT_FALSE(pp_is_peer_to_peer(PP_ENGINE_COUNT, PP_PLACEMENT_VRAM));
}

TEST(mover_without_limits_is_refused)
{
	struct peerprobe_peer *peer;

	fake_limits.largest_transfer = 0;
	EXPECT_EQ(-EIO, pp_peer_create(&(struct pp_candidate){}, &fake_mover, NULL, &peer));
}

TEST(nothing_is_peer_to_peer_by_the_cpu)
{
	fake_mover.engine = PP_ENGINE_CPU;
	check(WITH_TABLE);
	EXPECT_TALLY(509, 244, 0);
}

/* Device and host memory have 48 cases each for every style and mode, and xe/movable has 6. */
TEST(attach_mode_that_the_mover_lacks_is_skipped)
{
	fake_limits.attach_modes &= ~(1U << PEERPROBE_ATTACH_PINNED);
	check(WITH_TABLE);
	EXPECT_TALLY(509 - 4 * 48 - 6, 244 + 4 * 48 + 6, 101);
}

TEST(mover_that_needs_alignment_skips_writes_and_raises_no_alarm)
{
	fake_limits = (struct pp_limits){ 256, 64 * KIB, PP_EVERY_ATTACH_MODE };
	check(WITH_TABLE);
	EXPECT_EQ(0, seen.verdicts[PP_FAIL]);
	EXPECT_LT(244, seen.verdicts[PP_SKIP]);
	EXPECT_LT(100, seen.peer_to_peer);
}

TEST(dropped_pool_offset_is_found_in_every_pooled_read)
{
	fault.forget_pool_offset = true;
	check(WITH_TABLE);
	EXPECT_EQ(PP_OFFSET_WRONG, seen.first_failure.kind);
	/* Three sizes are pooled, and have 16 reads of a pattern; in 2 modes, or 3 on the host. */
	EXPECT_EQ(16 * (2 + 3), seen.failures[PP_OFFSET_WRONG]);
	/* The three reads of a constant fail too, but cannot tell where their bytes went. */
	EXPECT_EQ((16 + 3) * (2 + 3), seen.verdicts[PP_FAIL]);
}

TEST(pool_that_fills_downwards_gives_no_allocation_at_offset_0)
{
	fault.pools_fill_downwards = true;
	check(WITH_TABLE);
	EXPECT_TALLY(509, 244, 202);
	EXPECT_EQ(0, seen.pooled_at_zero);

	fault.forget_pool_offset = true;
	check(WITH_TABLE);
	EXPECT_EQ(16 * (2 + 3), seen.failures[PP_OFFSET_WRONG]);
}

TEST(runtime_without_pools_is_said_to_leave_their_offsets_untested)
{
	fault.no_pools = true;
	check(WITH_TABLE);
	EXPECT_TALLY(509, 244 + 2, 202);
	EXPECT_EQ(2, seen.untested_pools);
}

TEST(engine_that_hangs_or_goes_is_one_failure_and_the_last)
{
	static const int errors[] = { -ETIMEDOUT, -EBUSY, -ENODEV };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(errors); i++) {
		fault.peer_error = errors[i / 2];
		fault.good_transfers = i % 2 * 50;
		check(WITH_TABLE);
		EXPECT_FALSE(seen.complete);
		EXPECT_EQ(1, seen.verdicts[PP_FAIL]);
		EXPECT_EQ(PP_PEER_LOST, seen.last.finding.kind);
		EXPECT_EQ(i % 2, seen.verdicts[PP_PASS] > 0);
	}
}

TEST(memory_that_runs_out_is_a_skip_that_names_it)
{
	fault.alloc_error = -ENOMEM;
	check(WITH_TABLE);
	EXPECT_TRUE(seen.complete);
	EXPECT_TALLY(0, seen.exhausted, 0);
	EXPECT_STREQ("not enough VRAM for 2 MiB: the fake GPU refuses", seen.last.finding.reason);
}

TEST(fallback_from_full_vram_is_no_fault)
{
	fault.kind = FAULT_SYSTEM_MEMORY_FALLBACK;
	check(WITH_TABLE);
	EXPECT_EQ(0, seen.exhausted);
	fault.free_vram = MIB;
	check(WITH_TABLE);
	/* Only xe/movable may lie in system memory: 5 transfers in each of 2 modes, and mmap. */
	EXPECT_EQ(2 * 5 + 1, seen.exhausted);
}

TEST(lack_of_fds_blames_no_driver_and_ends_the_run)
{
	struct rlimit plenty, few;

	getrlimit(RLIMIT_NOFILE, &plenty);
	few = (struct rlimit){ 3, plenty.rlim_max };
	fault.alloc_error = -EIO;
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &few));
	check(WITH_TABLE);
	setrlimit(RLIMIT_NOFILE, &plenty);
	EXPECT_FALSE(seen.complete);
	EXPECT_TALLY(0, 1, 0);
	EXPECT_STREQ("raise 'ulimit -n'", seen.last.finding.remedy);

	check(WITH_TABLE);
	EXPECT_EQ(PP_SOURCE_FAILED, seen.first_failure.kind);
}

/* One fill for each of four sizes and two modes; a pool has three of those sizes. */
TEST(compression_fails_only_the_fills_of_plain_device_memory)
{
	fault.kind = FAULT_MEMORY_COMPRESSED;
	check(WITH_TABLE);
	EXPECT_EQ(4 * 2, seen.verdicts[PP_FAIL]);
	fault.kind = FAULT_EXPORT_COMPRESSED;
	check(WITH_TABLE);
	EXPECT_EQ(3 * 2, seen.verdicts[PP_FAIL]);
}

TEST(wrong_constant_on_a_gpu_that_does_not_compress_keeps_its_kind)
{
	fake_gpu_info.device_id = 0x0bd5;
	fault.kind = FAULT_MEMORY_COMPRESSED;
	check(WITH_TABLE);
	EXPECT_EQ(4 * 2, seen.failures[PP_DATA_STALE]);
}

TEST(remedy_is_fitted_to_the_case)
{
	fault.kind = FAULT_PEER_READ_FAILED;
	check(WITH_TABLE);
	ASSERT_NE(NULL, seen.first_failure.remedy);
	EXPECT_NE(NULL, strstr(seen.first_failure.remedy, "behind one PCIe switch"));
}

/* The fake exporter's mmap. Only the harness maps for reading alone. */
void *mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset)
{
	uint8_t *mapped = (void *)syscall(SYS_mmap, address, length, protection, flags, fd, offset);

	if (fault.kind == FAULT_MMAP_DIFFERS && protection == PROT_READ &&
	    fault.offset - offset < length)
		syscall(SYS_mmap, mapped + fault.offset - offset, fault.size, protection,
			flags | MAP_FIXED, fd, fault.offset - FAKE_DISTANCE);
	return mapped;
}

#define ANYWHERE (-1)

/* Where a fault must be placed, if not at its own offset; and its kind, without a table. */
static const struct {
	int64_t offset;
	enum pp_kind without_table;
} expected[] = {
	[FAULT_TABLE_SHORT] = { 0, PP_PEER_READ_FAILED },
	[FAULT_TABLE_OVERLAP] = { 0, PP_PAGES_MISPLACED },
	[FAULT_WRAP_AT_4G] = { FAKE_WRAP, PP_PAGES_MISPLACED },
	[FAULT_SEGMENT_UNALIGNED] = { ANYWHERE, PP_KIND_NONE },
	[FAULT_SEGMENT_TOO_LONG] = { ANYWHERE, PP_KIND_NONE },
	[FAULT_SEGMENT_UNMAPPED] = { 0, PP_PEER_READ_FAILED },
	[FAULT_OUTSIDE_BAR] = { 0, PP_PEER_READ_FAILED },
	[FAULT_PAGES_MISPLACED] = { 0x21000 - FAKE_DISTANCE, PP_PAGES_MISPLACED },
	[FAULT_DATA_STALE] = { 0, PP_DATA_STALE },
	[FAULT_DATA_CORRUPT] = { 0, PP_DATA_CORRUPT },
	[FAULT_MEMORY_COMPRESSED] = { ANYWHERE, PP_MEMORY_COMPRESSED },
	[FAULT_EXPORT_COMPRESSED] = { ANYWHERE, PP_MEMORY_COMPRESSED },
	[FAULT_WRITE_LOST] = { 0, PP_WRITE_LOST },
	[FAULT_WRITE_OVERRUN] = { ANYWHERE, PP_WRITE_OVERRUN },
	[FAULT_RARE_SHORT_COPY] = { ANYWHERE, PP_PEER_READ_FAILED },
	[FAULT_MMAP_DIFFERS] = { 0, PP_MMAP_DIFFERS },
	[FAULT_PEER_READ_FAILED] = { 0, PP_PEER_READ_FAILED },
	[FAULT_PEER_WRITE_FAILED] = { 0, PP_PEER_WRITE_FAILED },
	[FAULT_SYSTEM_MEMORY_FALLBACK] = { ANYWHERE, PP_SYSTEM_MEMORY_FALLBACK },
	[FAULT_PEER_UNREACHABLE] = { ANYWHERE, PP_PEER_UNREACHABLE },
	[FAULT_MOVE_NOT_NOTIFIED] = { ANYWHERE, PP_KIND_NONE },
	[FAULT_MOVED_WHILE_PINNED] = { ANYWHERE, PP_KIND_NONE },
	[FAULT_MAPPING_LEAK] = { 0, PP_KIND_NONE },
};

static const char *const reported_as[ARRAY_SIZE(expected)] = {
	[FAULT_WRAP_AT_4G] = "table-overlap",
	[FAULT_EXPORT_COMPRESSED] = "memory-compressed",
	[FAULT_RARE_SHORT_COPY] = "peer-read-failed",
};

static void try_fault(struct __test_metadata *_metadata, enum fake_fault kind, const char *name)
{
	const struct pp_finding *first = &seen.first_failure;

	ASSERT_LT(kind, ARRAY_SIZE(expected)) TH_LOG("give %s to the fakes too", name);
	fault.kind = kind;
	check(WITH_TABLE);
	EXPECT_STREQ(reported_as[kind] ?: name, pp_kinds[first->kind].name ?: "none");
	EXPECT_EQ(seen.verdicts[PP_FAIL], seen.failures[first->kind]);
	if (kind && expected[kind].offset != ANYWHERE)
		EXPECT_EQ(expected[kind].offset ?: fault.offset, first->offset.value);

	check(WITHOUT_TABLE);
	EXPECT_EQ(expected[kind].without_table, first->kind) TH_LOG("%s", first->reason);
}

#define TRY_FAULT(id, name)                             \
	TEST(fault_##id)                                \
	{                                               \
		try_fault(_metadata, FAULT_##id, name); \
	}

SIMFAULT_KINDS(TRY_FAULT)

TEST_HARNESS_MAIN
