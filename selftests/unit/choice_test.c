// SPDX-License-Identifier: GPL-2.0
/* Choosing cases, their data, and the sweep, on the fake GPU and mover. */
#include "fake_peer.h"
#include "harness/sweep.h"

#include "kselftest_harness.h"

#define MAX_RESULTS 800
#define PIECE (2 * MIB)

struct log {
	struct pp_result results[MAX_RESULTS];
	size_t count, failures;
	char begun[PP_CASE_NAME_SIZE];
};

static struct log all, some;

static bool keep(void *context, const struct pp_result *result)
{
	struct log *log = context;

	log->results[log->count++] = *result;
	log->failures += result->finding.verdict == PP_FAIL;
	return true;
}

static bool begin(void *context, const struct pp_result *result)
{
	memcpy(((struct log *)context)->begun, result->name, sizeof(result->name));
	return true;
}

/* @glob may be NULL. */
static void walk(struct log *log, bool runs, uint64_t seed, const char *glob)
{
	struct pp_route route = fake_route(WITH_TABLE);
	struct pp_plan plan = { .seed = seed };
	struct pp_matrix matrix = { &plan, &route, &fake_workspace, "", { keep, log, begin } };

	log->count = 0;
	log->failures = 0;
	if ((glob && pp_plan_add_case(&plan, glob)) || pp_plan_complete(&plan))
		abort();
	for (size_t i = 0; i < plan.sources.count; i++)
		(runs ? pp_matrix_run :
			pp_matrix_list)(&matrix, fake_source(&pp_sources[plan.sources.items[i]]));
	peerprobe_peer_close(route.peer);
	free(plan.cases.globs);
}

TEST(listed_cases_are_those_that_run_even_where_imports_are_refused)
{
	static const char *const globs[] = { NULL, "*/unmap", "*/fill", "xe/*/write",
					     "*/64K/pinned" };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(globs); i++) {
		fake_limits.attach_modes = i % 2 ? 1 : PP_EVERY_ATTACH_MODE;
		walk(&all, false, 0, globs[i / 2]);
		walk(&some, true, 0, globs[i / 2]);
		ASSERT_LT(0, all.count);
		ASSERT_EQ(all.count, some.count);
		for (size_t j = 0; j < all.count; j++)
			ASSERT_STREQ(all.results[j].name, some.results[j].name);
	}
}

TEST(case_alone_has_the_data_that_it_has_among_all)
{
	size_t compared = 0;

	walk(&all, true, 42, NULL);
	/* Then another of the three allocations is the one under test. */
	fault.pools_fill_downwards = true;
	for (const struct pp_result *result = all.results; result < all.results + all.count;
	     result += 7) {
		if (!result->first_word.known || result->constant)
			continue;
		walk(&some, true, 42, result->name);
		ASSERT_EQ(1, some.count);
		ASSERT_EQ(result->first_word.value, some.results->first_word.value)
		TH_LOG("%s", result->name);
		walk(&some, true, 43, result->name);
		ASSERT_NE(result->first_word.value, some.results->first_word.value);
		compared++;
	}
	EXPECT_LT(50, compared);
}

/* The seeds in old reports must go on meaning the same bytes. */
TEST(data_of_a_seed_never_changes)
{
	walk(&some, true, 42, "device/export/1M/dynamic/+128/read");
	EXPECT_EQ(UINT64_C(0xd61b8fa2e1c51ddc), (uint64_t)some.results->first_word.value);
}

TEST(same_data_twice_in_a_row_hides_no_stale_write)
{
	struct pp_finding finding = {};
	struct pp_rig rig;

	ASSERT_TRUE(
		pp_rig_init(&rig, &fake_workspace, fake_source(pp_sources), PP_PAGE, 5, &finding));
	ASSERT_TRUE(pp_rig_write(&rig.target, 5, 0, &finding));
	EXPECT_NE(rig.target.earlier.generation, rig.target.pattern.generation);
	pp_rig_fini(&rig);
}

TEST(chosen_write_shows_its_read_if_that_fails)
{
	fault.kind = FAULT_DATA_CORRUPT;
	walk(&some, true, 0, "device/export/1M/dynamic/+0/write");
	ASSERT_EQ(2, some.count);
	EXPECT_EQ(PP_DATA_CORRUPT, some.results[0].finding.kind);
	EXPECT_EQ(PP_SKIP, some.results[1].finding.verdict);
}

TEST(chosen_case_fails_as_it_does_among_all)
{
	static const enum fake_fault kinds[] = { FAULT_MAPPING_LEAK, FAULT_EXPORT_COMPRESSED,
						 FAULT_WRITE_LOST, FAULT_MOVE_NOT_NOTIFIED };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct pp_result *failure = all.results;

		fault.kind = kinds[i];
		walk(&all, true, 1, NULL);
		ASSERT_LT(0, all.failures);
		while (failure->finding.verdict != PP_FAIL)
			failure++;
		walk(&some, true, 1, failure->name);
		ASSERT_EQ(1, some.count);
		EXPECT_STREQ(failure->finding.reason, some.results->finding.reason);
	}
}

TEST(names_known_only_after_allocation_are_chosen_by_their_parent)
{
	struct pp_selection selection = {};

	ASSERT_EQ(0, pp_selection_add(&selection, " a/b/read/part1@gpu1@alone\r"));
	EXPECT_TRUE(pp_selection_has(&selection, "a/b/read/part0@gpu1"));
	EXPECT_TRUE(pp_selection_has(&selection, "a/b/read@gpu1@pools"));
	EXPECT_FALSE(pp_selection_has(&selection, "a/b/read"));
	free(selection.globs);
}

static int transfer_as_announced(struct peerprobe_import *import, bool write,
				 const struct peerprobe_range *ranges, size_t count)
{
	if (!strstr(some.begun, write ? "/write" : "/read"))
		abort();
	return fake_transfer(import, write, ranges, count);
}

TEST(each_case_is_announced_before_its_bytes_move)
{
	fake_mover.transfer = transfer_as_announced;
	walk(&some, true, 0, "device/export/64K/dynamic/+*");
	ASSERT_EQ(12, some.count);
	for (size_t i = 1; i < some.count; i++)
		EXPECT_LE(some.results[i - 1].start_ns + some.results[i - 1].duration_ns,
			  some.results[i].start_ns);
	EXPECT_LT(0, some.results[1].duration_ns);
}

static uint64_t vram_left = UINT64_MAX;
static bool third_is_the_first;

static int alloc_in_small_vram(struct pp_buffer *buffer)
{
	int err = buffer->size > vram_left ? pp_fail(-ENOMEM, "it is full") : fake_alloc(buffer);

	vram_left -= err ? 0 : buffer->size;
	if (!err && third_is_the_first && buffer->state == &fake_dmabufs[2] &&
	    mmap(buffer->pointer, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		 fake_dmabufs->fd, 0) == MAP_FAILED)
		abort();
	return err;
}

static void sweep(uint64_t budget, uint64_t piece)
{
	struct pp_route route = fake_route(WITH_TABLE);
	struct pp_plan plan = {};
	struct pp_matrix matrix = { &plan, &route, &fake_workspace, "", { keep, &some } };
	struct pp_source source = *fake_source(pp_source_named("device/export"));
	struct pp_source_ops ops = *source.ops;

	ops.alloc = alloc_in_small_vram;
	source.ops = &ops;
	some.count = 0;
	some.failures = 0;
	if (pp_plan_complete(&plan) || !pp_sweep_run(&matrix, &source, budget, piece))
		abort();
	peerprobe_peer_close(route.peer);
}

TEST(sweep_takes_smaller_pieces_until_nothing_is_left)
{
	vram_left = 23 * MIB;
	sweep(GIB, 16 * MIB);
	ASSERT_EQ(6, some.count);
	EXPECT_EQ(0, some.failures);
	EXPECT_EQ(22 * MIB, some.results[0].size + some.results[1].size + some.results[2].size);
	EXPECT_STREQ("sweep/2/write", some.results[5].name);
	EXPECT_EQ(PP_PASS, some.results[5].finding.verdict);
	EXPECT_EQ(0, fake_dmabufs->users);

	sweep(GIB, 16 * MIB);
	ASSERT_EQ(1, some.count);
	EXPECT_EQ(PP_RESOURCE_EXHAUSTED, some.results->finding.kind);
}

TEST(sweep_finds_two_pieces_that_share_memory)
{
	third_is_the_first = true;
	sweep(4 * PIECE, PIECE);
	EXPECT_EQ(1, some.failures);
	EXPECT_EQ(PP_PAGES_MISPLACED, some.results[0].finding.kind);
}

TEST(sweep_places_lost_writes_and_misplaced_pages)
{
	const struct pp_finding *finding = &some.results[2].finding;

	fault.kind = FAULT_WRITE_LOST;
	sweep(2 * PIECE, PIECE);
	EXPECT_EQ(PP_WRITE_LOST, finding->kind);
	EXPECT_EQ(fault.offset, finding->offset.value);
	EXPECT_EQ(GIB + fault.offset, some.results[2].vram_offsets[0].value);

	fault.kind = FAULT_PAGES_MISPLACED;
	sweep(PIECE, PIECE);
	finding = &some.results->finding;
	ASSERT_EQ(2, finding->patches.count);
	EXPECT_EQ(FAKE_DISTANCE + PP_PAGE, finding->patches.items[1].end);
}

TEST(sweep_that_never_reaches_vram_fails)
{
	fault.kind = FAULT_SYSTEM_MEMORY_FALLBACK;
	sweep(2 * PIECE, PIECE);
	EXPECT_EQ(2, some.failures);
}

TEST_HARNESS_MAIN
