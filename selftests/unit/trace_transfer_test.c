// SPDX-License-Identifier: GPL-2.0
/* The judgement of a work request: its range, its key, and the GPU's writes before it. */
#include "trace/judge.h"
#include "trace/writes.h"

#include "findings.h"
#include "kselftest_harness.h"

#define BASE UINT64_C(0xffffffffff800000)
#define MADE 10
#define THREAD 1

static const struct pp_region region = {
	.made = MADE,
	.iova = BASE,
	.length = 4096,
	.address = BASE,
	.inode = 70,
	.object_id = 5,
	.allocation = { { BASE, 4096 }, MADE - 1, .type = PEERPROBE_MEMORY_DEVICE },
};

static struct pp_finding finding;

static bool is_covered(uint64_t iova, uint64_t length)
{
	return pp_trace_judge_range(&region, &(struct pp_access){ iova, length }, &finding);
}

static bool is_good(struct pp_region key, struct pp_present present)
{
	return pp_trace_judge_key(&key, &(struct pp_access){ BASE, 8 }, &present, &finding);
}

TEST(range_must_lie_inside_to_the_byte)
{
	EXPECT_TRUE(is_covered(BASE, 4096));
	EXPECT_TRUE(is_covered(BASE + 4095, 1));
	EXPECT_FALSE(is_covered(BASE - 1, 2));
	EXPECT_FALSE(is_covered(BASE + 4096, 1));
	EXPECT_FALSE(is_covered(BASE + 1, UINT32_MAX));
	EXPECT_FALSE(is_covered(BASE + 4095, 2));
	EXPECT_FAULT(finding, PP_OUTSIDE_KEY_RANGE);
	EXPECT_STREQ("it passes the end by 1 B", finding.details[0]);
	EXPECT_FALSE(is_covered(0, 8));
	EXPECT_NE(NULL, strstr(finding.details[0], "ibv_mr.addr"));
}

TEST(key_is_good_for_its_own_memory_and_for_newer_in_the_same_object)
{
	struct pp_allocation newer = { { BASE, 4096 }, MADE + 2 };

	EXPECT_TRUE(is_good(region, (struct pp_present){ &region.allocation }));
	EXPECT_TRUE(is_good(region, (struct pp_present){}));
	EXPECT_TRUE(is_good(region, (struct pp_present){ &newer, 5, &region.allocation }));
	EXPECT_FALSE(is_good(region, (struct pp_present){ &newer, 6, &region.allocation }));
	EXPECT_FALSE(is_good(region, (struct pp_present){ .freed = &region.allocation }));
	EXPECT_FAULT(finding, PP_STALE_KEY);
}

TEST(key_of_a_mapping_is_good_while_the_same_bytes_are_at_its_address_or_none)
{
	struct pp_region key = region;
	struct pp_allocation again;

	key.allocation.physical = &key;
	key.allocation.physical_serial = 3;
	again = key.allocation;
	again.serial = MADE + 2;
	EXPECT_TRUE(is_good(key, (struct pp_present){ NULL, 0, &key.allocation, true }));
	EXPECT_FALSE(is_good(key, (struct pp_present){ NULL, 0, &key.allocation, false }));
	EXPECT_TRUE(is_good(key, (struct pp_present){ &again, 6, &key.allocation, true }));
	again.mapping_offset = 2 * MIB;
	EXPECT_FALSE(is_good(key, (struct pp_present){ &again, 5, &key.allocation, true }));
	again.mapping_offset = 0;
	again.physical_serial++;
	EXPECT_FALSE(is_good(key, (struct pp_present){ &again, 5, &key.allocation, true }));
}

static struct pp_writes writes;
static bool list, event, gate; /* each is true while it is pending */

static bool is_pending(struct pp_witness witness)
{
	return *(bool *)witness.handle;
}

static void submit(struct pp_gpu_command command)
{
	pp_writes_submit(&writes, (struct pp_witness){ PP_WITNESS_LIST, &list }, THREAD, &command);
}

static bool is_written(uint64_t address, uintptr_t thread)
{
	return pp_writes_find(&writes, address, 8, thread, is_pending);
}

TEST(write_is_pending_until_its_event_and_only_for_its_bytes)
{
	list = true;
	event = true;
	submit((struct pp_gpu_command){ BASE, 4096, { .handle = &event } });
	EXPECT_TRUE(is_written(BASE - 7, THREAD + 1));
	EXPECT_FALSE(is_written(BASE - 8, THREAD));
	EXPECT_FALSE(is_written(BASE + 4096, THREAD));
	event = false;
	EXPECT_FALSE(is_written(BASE, THREAD));
	EXPECT_EQ(0, writes.count);
}

TEST(event_that_is_reset_or_reused_says_nothing_of_the_earlier_write)
{
	event = true;
	submit((struct pp_gpu_command){ BASE, 4096, { .handle = &event } });
	submit((struct pp_gpu_command){ .signal.handle = &event });
	EXPECT_FALSE(is_written(BASE, THREAD));
	submit((struct pp_gpu_command){ BASE, 4096, { .handle = &event } });
	pp_writes_forget(&writes, &event);
	EXPECT_FALSE(is_written(BASE, THREAD));
}

TEST(silent_write_is_judged_by_its_list_and_then_by_the_next_signal)
{
	list = true;
	submit((struct pp_gpu_command){ BASE, 4096 });
	EXPECT_FALSE(is_written(BASE, THREAD + 1));
	EXPECT_TRUE(is_written(BASE, THREAD));
	submit((struct pp_gpu_command){ .signal.handle = &event });
	EXPECT_FALSE(is_written(BASE, THREAD));
}

TEST(kernel_may_tell_of_a_silent_write_that_is_not_held_back)
{
	list = true;
	gate = true;
	submit((struct pp_gpu_command){ BASE, 4096 });
	submit((struct pp_gpu_command){ BASE + 4096, 4096, .gate = &gate });
	submit((struct pp_gpu_command){ .tells_host = true });
	EXPECT_FALSE(is_written(BASE, THREAD));
	EXPECT_TRUE(is_written(BASE + 4096, THREAD));
	gate = false;
	EXPECT_FALSE(is_written(BASE + 4096, THREAD));
}

TEST(wait_holds_back_later_writes_until_its_event_is_reset)
{
	gate = true;
	submit((struct pp_gpu_command){ .gate = &gate });
	submit((struct pp_gpu_command){ BASE, 8, .tells_host = true });
	EXPECT_TRUE(is_written(BASE, THREAD));
	pp_writes_forget(&writes, &gate);
	submit((struct pp_gpu_command){ BASE, 8, .tells_host = true });
	EXPECT_FALSE(is_written(BASE, THREAD));
}

TEST(oldest_write_makes_room)
{
	list = true;
	for (uint64_t i = 0; i <= PP_MAX_WRITES; i++)
		submit((struct pp_gpu_command){ BASE + 8 * i, 8 });
	EXPECT_FALSE(is_written(BASE, THREAD));
	EXPECT_TRUE(is_written(BASE + 8, THREAD));
	EXPECT_TRUE(is_written(BASE + 8UL * PP_MAX_WRITES, THREAD));
}

TEST_HARNESS_MAIN
