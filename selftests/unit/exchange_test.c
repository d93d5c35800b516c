// SPDX-License-Identifier: GPL-2.0
/* One exchange on the fake GPU, with a mover that misbehaves to the byte. */
#include <limits.h>

#include "fake_peer.h"
#include "harness/exchange.h"
#include "harness/plan.h"

#include "kselftest_harness.h"

#define SIZE (64 * KIB)
#define OFFSET 128
#define LENGTH (SIZE - 1000)

static struct {
	int writes;
	uint64_t bytes_read;
	/* Faults. */
	void (*after_read)(const struct peerprobe_range *range, uint8_t *staged);
	int read_error;
	int write_excess;
	int moves_in_reads;
} world;

static struct pp_rig rig;
static struct peerprobe_import import;
static struct pp_result read_case, write_case;

static int transfer(struct peerprobe_import *unused, bool write,
		    const struct peerprobe_range *range, size_t count)
{
	struct peerprobe_range moved = *range;

	if (write) {
		world.writes++;
		moved.length += world.write_excess;
		return fake_transfer(&import, write, &moved, count);
	}
	if (world.read_error) {
		import.failed_stage = PEERPROBE_STAGE_COPY;
		import.failed_offset = range->offset + 1;
		return world.read_error;
	}
	if (world.moves_in_reads-- > 0)
		fake_move(fake_dmabufs, false);
	fake_transfer(&import, write, range, count);
	world.bytes_read += range->length;
	if (world.after_read && range->length == LENGTH)
		world.after_read(range, import.peer->staging + range->staging_offset);
	return 0;
}

static struct pp_route import_pool(void)
{
	struct pp_route route = fake_route(WITH_TABLE);

	fake_mover.transfer = transfer;
	if (!pp_rig_init(&rig, &fake_workspace, fake_source(pp_sources), SIZE, 0,
			 &read_case.finding) ||
	    pp_import_init(&import, route.peer, rig.location.fd, NULL, PEERPROBE_ATTACH_DYNAMIC, 0))
		abort();
	return route;
}

static void exchange(uint64_t offset, uint64_t length)
{
	struct pp_route route = import_pool();

	read_case = (struct pp_result){ .size = SIZE, .offset = offset, .length = length };
	write_case = read_case;
	pp_exchange(&rig, &import, &route, &read_case, &write_case, NULL);
}

#define EXPECT_FAULT(result, wanted, at)                                                        \
	do {                                                                                    \
		EXPECT_EQ(PP_FAIL, (result).finding.verdict);                                   \
		EXPECT_EQ(wanted, (result).finding.kind) TH_LOG("%s", (result).finding.reason); \
		EXPECT_EQ(at, (result).finding.offset.value);                                   \
	} while (0)

/* A failed read must never be followed by a write. */
#define EXPECT_READ_FAULT(wanted, at)                           \
	do {                                                    \
		EXPECT_FAULT(read_case, wanted, at);            \
		EXPECT_EQ(PP_SKIP, write_case.finding.verdict); \
		EXPECT_EQ(0, world.writes);                     \
	} while (0)

TEST(healthy_exchange_passes_and_proves_the_offset)
{
	exchange(OFFSET, LENGTH);
	EXPECT_EQ(PP_PASS, read_case.finding.verdict);
	EXPECT_EQ(PP_PASS, write_case.finding.verdict);
	EXPECT_TRUE(write_case.offset_proved);
	EXPECT_EQ(PP_PLACEMENT_VRAM, write_case.placement);
	EXPECT_EQ(1, world.writes);
}

TEST(wrong_offset_is_corrected_by_content_even_for_one_byte)
{
	fault.forget_pool_offset = true;
	exchange(SIZE - 1, 1);
	EXPECT_EQ(PP_OFFSET_WRONG, read_case.finding.kind);
	/* The second allocation seems to start its pool, so the third is tested. */
	EXPECT_EQ(3 * SIZE - 1, read_case.true_offset.value);
	EXPECT_EQ(SIZE - 1, read_case.claimed_offset.value);
	EXPECT_NE(NULL, strstr(read_case.finding.details[1], "bytes of the allocation at"));
	EXPECT_EQ(0, world.writes);
	/* The neighbour's bytes point the way. What follows is the proof, and no search. */
	EXPECT_EQ(65 + 64 + SIZE, world.bytes_read);
}

TEST(large_allocation_is_taken_whole_unless_offsets_are_named)
{
	struct pp_range ranges[PP_MAX_VALUES + 1];
	struct pp_plan plan = {}, named = {};

	ASSERT_EQ(0, pp_plan_complete(&plan));
	EXPECT_EQ(7, pp_plan_ranges(&plan, NULL, 256 * MIB, ranges));
	ASSERT_EQ(2, pp_plan_ranges(&plan, NULL, 12 * GIB, ranges));
	EXPECT_EQ(12 * GIB, ranges[0].length);
	EXPECT_TRUE(ranges[1].constant);
	ASSERT_EQ(0, pp_plan_add_offsets(&named, "1,2,3") ?: pp_plan_complete(&named));
	EXPECT_EQ(3, pp_plan_ranges(&named, NULL, 12 * GIB, ranges));
}

static void repeat_a_page(const struct peerprobe_range *range, uint8_t *staged)
{
	memcpy(staged + 2 * PP_PAGE, staged + PP_PAGE, PP_PAGE);
}

TEST(misplaced_page_is_named_with_its_displacement)
{
	world.after_read = repeat_a_page;
	exchange(OFFSET, LENGTH);
	EXPECT_READ_FAULT(PP_PAGES_MISPLACED, SIZE + OFFSET + 2 * PP_PAGE);
	EXPECT_EQ(-4096, read_case.finding.displacement.value);
	EXPECT_NE(NULL, strstr(read_case.finding.reason, "4 KiB earlier"));
}

static void show_the_previous_generation(const struct peerprobe_range *range, uint8_t *staged)
{
	struct pp_pattern pattern;
	uint64_t position;

	if (!pp_pattern_decode(staged, range->length, &pattern, &position))
		return;
	pattern.generation -= 2;
	pp_pattern_fill(pattern, position, staged, range->length);
}

TEST(old_bytes_are_stale)
{
	world.after_read = show_the_previous_generation;
	exchange(OFFSET, LENGTH);
	EXPECT_READ_FAULT(PP_DATA_STALE, SIZE + OFFSET);
}

static void flip_the_last_bit(const struct peerprobe_range *range, uint8_t *staged)
{
	staged[range->length - 1] ^= 0x80;
}

TEST(one_bit_in_the_last_byte_is_corrupt)
{
	world.after_read = flip_the_last_bit;
	exchange(OFFSET, LENGTH);
	EXPECT_READ_FAULT(PP_DATA_CORRUPT, SIZE + OFFSET + LENGTH - 1);
	EXPECT_EQ(1, read_case.finding.bad_bytes.value);
}

static void deliver_one_byte_more(const struct peerprobe_range *range, uint8_t *staged)
{
	staged[range->length] = fake_dmabufs->memory[range->offset + range->length];
}

TEST(read_that_overruns_the_staging_area_is_seen)
{
	world.after_read = deliver_one_byte_more;
	exchange(OFFSET, LENGTH);
	EXPECT_READ_FAULT(PP_WRITE_OVERRUN, 0);
}

TEST(engine_error_is_named_by_the_direction_asked)
{
	world.read_error = -EIO;
	exchange(OFFSET, LENGTH);
	EXPECT_READ_FAULT(PP_PEER_READ_FAILED, SIZE + OFFSET + 1);
}

TEST(vram_in_system_memory_is_not_a_pass)
{
	fault.kind = FAULT_SYSTEM_MEMORY_FALLBACK;
	exchange(OFFSET, LENGTH);
	EXPECT_READ_FAULT(PP_SYSTEM_MEMORY_FALLBACK, 0);
	EXPECT_EQ(PP_PLACEMENT_SYSTEM, read_case.placement);
}

TEST(write_that_drops_its_last_byte_is_lost)
{
	world.write_excess = -1;
	exchange(OFFSET, LENGTH);
	EXPECT_FAULT(write_case, PP_WRITE_LOST, SIZE + OFFSET + LENGTH - 1);
}

TEST(write_of_one_byte_more_hits_the_guard)
{
	world.write_excess = 1;
	exchange(OFFSET, LENGTH);
	EXPECT_FAULT(write_case, PP_WRITE_OVERRUN, SIZE + OFFSET + LENGTH);
}

TEST(write_past_the_allocation_hits_the_neighbour)
{
	world.write_excess = 8;
	exchange(0, SIZE);
	EXPECT_EQ(PP_WRITE_OVERRUN, write_case.finding.kind);
	EXPECT_NE(NULL, strstr(write_case.finding.details[1], "is a neighbour, at"));
}

TEST(move_during_a_read_starts_the_exchange_again)
{
	world.moves_in_reads = 2;
	exchange(OFFSET, LENGTH);
	EXPECT_EQ(PP_PASS, write_case.finding.verdict);
	EXPECT_EQ(3 * LENGTH, world.bytes_read);
	EXPECT_EQ(1, world.writes);
}

TEST(buffer_that_never_holds_still_proves_nothing)
{
	world.moves_in_reads = INT_MAX;
	exchange(OFFSET, LENGTH);
	EXPECT_EQ(PP_SKIP, read_case.finding.verdict);
	EXPECT_EQ(PP_SKIP, write_case.finding.verdict);
	EXPECT_EQ(0, world.writes);
}

static int moves_before_write = 2;

/* The first look after a read closes that read, and the second opens the write. */
static int move_before_the_write(struct peerprobe_import *unused)
{
	static uint64_t read_before;
	static int looks;

	looks = world.bytes_read == read_before ? looks + 1 : 0;
	read_before = world.bytes_read;
	if (read_before && looks == 1 && moves_before_write-- > 0)
		fake_move(fake_dmabufs, false);
	return fake_look_at_table(&import);
}

TEST(move_between_read_and_write_starts_the_exchange_again)
{
	struct pp_route route = import_pool();
	struct pp_witness witness = *route.peer->witness;

	witness.look = move_before_the_write;
	route.peer->witness = &witness;
	read_case = (struct pp_result){ .size = SIZE, .offset = OFFSET, .length = LENGTH };
	write_case = read_case;
	pp_exchange(&rig, &import, &route, &read_case, &write_case, NULL);
	EXPECT_EQ(PP_PASS, write_case.finding.verdict);
	EXPECT_EQ(3 * LENGTH, world.bytes_read);
	EXPECT_EQ(1, world.writes);
}

TEST(no_mover_writes_where_the_buffer_was_not_first_read)
{
	uint8_t byte = 0;

	import_pool();
	EXPECT_EQ(-ESTALE, peerprobe_write(&import, 0, &byte, 1));
	ASSERT_EQ(0, peerprobe_read(&import, 0, &byte, 1));
	fake_move(fake_dmabufs, false);
	EXPECT_EQ(-ESTALE, peerprobe_write(&import, 0, &byte, 1));
	EXPECT_EQ(-ESTALE, peerprobe_write(&import, 0, &byte, 1));
	EXPECT_EQ(0, world.writes);
	ASSERT_EQ(0, peerprobe_read(&import, 0, &byte, 1));
	EXPECT_EQ(0, peerprobe_write(&import, 0, &byte, 1));
}

static int fds_held, fds_per_cycle;

static int pool_cycle(struct pp_buffer *buffer, int *fds)
{
	fds_held += fds_per_cycle;
	*fds = fds_held;
	return 0;
}

TEST(fds_that_grow_leak_and_fds_that_shrink_were_closed_wrongly)
{
	static const enum pp_kind kinds[] = { PP_FD_WRONG_CLOSE, PP_KIND_NONE, PP_FD_LEAK };
	static const struct pp_source_ops ops = { .cycle = pool_cycle };
	static const struct pp_source source = { .ops = &ops };

	rig.target.source = &source;
	for (fds_per_cycle = -1; fds_per_cycle <= 1; fds_per_cycle++) {
		struct pp_finding finding = {};

		fds_held = 100;
		EXPECT_EQ(!fds_per_cycle, pp_rig_cycle(&rig, &finding));
		EXPECT_EQ(kinds[fds_per_cycle + 1], finding.kind);
	}
}

TEST_HARNESS_MAIN
