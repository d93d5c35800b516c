// SPDX-License-Identifier: GPL-2.0
/* One exchange against a pool in ordinary memory, and a stand-in module that misbehaves. */
#include "harness/exchange.h"
#include "harness/plan.h"
#include "peer/module.h"

#include "kselftest_harness.h"

#define SIZE (64 * KIB)
#define POOL (4 * SIZE)
#define OFFSET 128
#define LENGTH (SIZE - 1000)

static struct {
	uint8_t pool[POOL];
	size_t allocated;
	uint64_t generation;
	int writes;
	uint64_t bytes_read;
	/* Faults. */
	bool forget_pool_offset;
	void (*after_read)(const struct peerprobe_range *range, uint8_t *staged);
	int read_error;
	int write_excess;
	int moves_before_write;
	uint8_t place;
} world;

static uint8_t staging[PP_LANE_SIZE], scratch[PP_SCRATCH_SIZE];

int pp_module_open(unsigned int *kernel)
{
	return -ENOPKG;
}

int pp_module_check(void)
{
	return -ENOPKG;
}

static int fake_transfer(bool write, struct peerprobe_ioc_transfer *request)
{
	const struct peerprobe_range *range = (void *)(uintptr_t)request->ranges;
	uint8_t *staged = staging + range->staging_offset;

	if (write && world.moves_before_write-- > 0)
		world.generation++;
	if (request->generation != world.generation)
		return -ESTALE;
	if (write) {
		world.writes++;
		memcpy(world.pool + range->offset, staged, range->length + world.write_excess);
		return 0;
	}
	if (world.read_error) {
		request->out_stage = PEERPROBE_STAGE_COPY;
		request->out_failed_offset = range->offset + 1;
		return world.read_error;
	}
	memcpy(staged, world.pool + range->offset, range->length);
	world.bytes_read += range->length;
	if (world.after_read && range->length == LENGTH)
		world.after_read(range, staged);
	return 0;
}

int pp_module_call(int session, unsigned long number, void *request)
{
	struct peerprobe_ioc_list *list = request;
	struct peerprobe_ioc_map *map = request;

	if (number == PEERPROBE_READ || number == PEERPROBE_WRITE)
		return fake_transfer(number == PEERPROBE_WRITE, request);
	if (number == PEERPROBE_MAP) {
		map->out_generation = world.generation;
		map->out_segments = 1;
		map->out_runs = 1;
	} else if (number == PEERPROBE_LIST_SEGMENTS) {
		*(struct peerprobe_segment *)(uintptr_t)list->entries =
			(struct peerprobe_segment){ .length = POOL };
		list->out_count = 1;
	} else if (number == PEERPROBE_LIST_RUNS) {
		*(struct peerprobe_run *)(uintptr_t)list->entries =
			(struct peerprobe_run){ .length = POOL, .place = world.place };
		list->out_count = 1;
	}
	return 0;
}

static int pool_alloc(struct pp_buffer *buffer)
{
	buffer->pointer = world.pool + world.allocated;
	world.allocated += buffer->size;
	return 0;
}

static int pool_locate(struct pp_buffer *buffer, uint64_t position,
		       struct peerprobe_location *location)
{
	*location = (struct peerprobe_location){
		.fd = dup(STDIN_FILENO),
		.offset = position + (world.forget_pool_offset ? 0 : buffer->pointer - world.pool),
		.covered = buffer->size - position,
		.dmabuf_size = POOL,
	};
	return 0;
}

static int pool_store(struct pp_buffer *buffer, uint64_t position, size_t length)
{
	memcpy(buffer->pointer + position, scratch, length);
	return 0;
}

static int pool_load(struct pp_buffer *buffer, uint64_t position, size_t length)
{
	memcpy(scratch, buffer->pointer + position, length);
	return 0;
}

static const struct pp_source_ops pool_ops = {
	.alloc = pool_alloc,
	.locate = pool_locate,
	.store = pool_store,
	.load = pool_load,
};

static struct pp_result read_case, write_case;

static void exchange(uint64_t offset, uint64_t length)
{
	static const struct pp_source source = { "device", "pooled", &pool_ops,
						 PEERPROBE_MEMORY_DEVICE };
	static struct peerprobe_peer peer = {
		.kernel = ~0U,
		.max_segment = POOL,
		.alignment = 1,
		.dma = true,
		.staging = staging,
	};
	static struct peerprobe_import import = { .peer = &peer, .id = 1, .table.size = POOL };
	struct pp_workspace workspace = { .scratch = scratch };
	struct pp_gpu_info gpu = {};
	struct pp_route route = { &gpu, &peer, 4 };
	struct pp_rig rig;

	world.generation = 1;
	world.place = world.place ?: PEERPROBE_PLACE_VRAM;
	read_case = (struct pp_result){ .size = SIZE, .offset = offset, .length = length };
	write_case = read_case;
	if (pp_rig_init(&rig, &workspace, &source, SIZE, &read_case.finding))
		pp_exchange(&rig, &import, &route, &read_case, &write_case);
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
	world.forget_pool_offset = true;
	exchange(SIZE - 1, 1);
	EXPECT_EQ(PP_OFFSET_WRONG, read_case.finding.kind);
	EXPECT_EQ(2 * SIZE - 1, read_case.true_offset.value);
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
	EXPECT_EQ(7, pp_plan_ranges(&plan, 256 * MIB, ranges));
	ASSERT_EQ(2, pp_plan_ranges(&plan, 12 * GIB, ranges));
	EXPECT_EQ(12 * GIB, ranges[0].length);
	EXPECT_TRUE(ranges[1].constant);
	ASSERT_EQ(0, pp_plan_add_offsets(&named, "1,2,3") ?: pp_plan_complete(&named));
	EXPECT_EQ(3, pp_plan_ranges(&named, 12 * GIB, ranges));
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
	staged[range->length] = world.pool[range->offset + range->length];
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
	world.place = PEERPROBE_PLACE_RAM;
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
	EXPECT_NE(NULL, strstr(write_case.finding.details[1], "belongs to the allocation at"));
}

TEST(move_between_read_and_write_starts_the_exchange_again)
{
	world.moves_before_write = 2;
	exchange(OFFSET, LENGTH);
	EXPECT_EQ(PP_PASS, write_case.finding.verdict);
	EXPECT_EQ(3, world.generation);
	EXPECT_EQ(1, world.writes);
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
	struct pp_rig rig = { .target.source = &source };

	for (fds_per_cycle = -1; fds_per_cycle <= 1; fds_per_cycle++) {
		struct pp_finding finding = {};

		fds_held = 100;
		EXPECT_EQ(!fds_per_cycle, pp_rig_cycle(&rig, &finding));
		EXPECT_EQ(kinds[fds_per_cycle + 1], finding.kind);
	}
}

TEST_HARNESS_MAIN
