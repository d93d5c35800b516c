// SPDX-License-Identifier: GPL-2.0
/* What an ordinary Level Zero program does on queue group 0, with the lab's own settings. */
#include <level_zero/ze_api.h>

#include "lib/api.h"
#include "lib/lab.h"

#define SIZE (5UL << 20)
/* The most that the runtime copies within VRAM without a compute kernel. */
#define SMALL 8192
#define ODD 1021
/* ZE_COMMAND_QUEUE_FLAG_IN_ORDER, which older headers lack. */
#define IN_ORDER 2

PROGRAM_NEEDS(lab_missing());

FIXTURE(group0)
{
	ze_context_handle_t context;
	ze_device_handle_t device;
	ze_command_queue_handle_t queue;
	ze_command_list_handle_t list;
	uint8_t *host;
	uint8_t *vram;
};

FIXTURE_VARIANT(group0)
{
	bool immediate;
	ze_command_queue_flags_t flags;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(group0, regular) { false };

FIXTURE_VARIANT_ADD(group0, immediate) { true };

FIXTURE_VARIANT_ADD(group0, in_order) { true, IN_ORDER };
/* clang-format on */

/* Each case starts the runtime itself, since that reads its settings only once. */
FIXTURE_SETUP(group0)
{
}

FIXTURE_TEARDOWN(group0)
{
}

static void open_device(struct __test_metadata *_metadata, FIXTURE_DATA(group0) * self)
{
	ze_context_desc_t context = { ZE_STRUCTURE_TYPE_CONTEXT_DESC };
	ze_driver_handle_t driver;
	uint32_t one = 1;

	ASSERT_EQ(0, ZE(zeInit)(0));
	ASSERT_EQ(0, ZE(zeDriverGet)(&one, &driver));
	ASSERT_EQ(0, ZE(zeDeviceGet)(driver, &one, &self->device));
	ASSERT_EQ(0, ZE(zeContextCreate)(driver, &context, &self->context));
}

static uint8_t *new_vram(struct __test_metadata *_metadata, FIXTURE_DATA(group0) * self,
			 size_t size)
{
	ze_device_mem_alloc_desc_t desc = { ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC };
	void *memory;

	ASSERT_EQ(0, ZE(zeMemAllocDevice)(self->context, &desc, size, 0, self->device, &memory));
	return memory;
}

static void start(struct __test_metadata *_metadata, FIXTURE_DATA(group0) * self,
		  const FIXTURE_VARIANT(group0) * variant)
{
	ze_host_mem_alloc_desc_t host = { ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC };
	ze_command_list_desc_t list = { ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC };
	ze_command_queue_desc_t queue = {
		.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
		.flags = variant->flags,
		.mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS,
	};

	open_device(_metadata, self);
	ASSERT_EQ(0, ZE(zeMemAllocHost)(self->context, &host, SIZE, 0, (void **)&self->host));
	self->vram = new_vram(_metadata, self, SIZE);
	if (variant->immediate) {
		ASSERT_EQ(0, ZE(zeCommandListCreateImmediate)(self->context, self->device, &queue,
							      &self->list));
		return;
	}
	ASSERT_EQ(0, ZE(zeCommandQueueCreate)(self->context, self->device, &queue, &self->queue));
	ASSERT_EQ(0, ZE(zeCommandListCreate)(self->context, self->device, &list, &self->list));
}

/* Runs what has been appended, unless the list has done that by itself. */
static ze_result_t finish(FIXTURE_DATA(group0) * self)
{
	ze_result_t result;

	if (!self->queue)
		return 0;
	result = ZE(zeCommandListClose)(self->list);
	if (!result)
		result = ZE(zeCommandQueueExecuteCommandLists)(self->queue, 1, &self->list, NULL);
	return result ?: ZE(zeCommandListReset)(self->list);
}

static ze_result_t copy(FIXTURE_DATA(group0) * self, void *to, const void *from, size_t size)
{
	ze_result_t result;

	result = ZE(zeCommandListAppendMemoryCopy)(self->list, to, from, size, NULL, 0, NULL);
	return result ?: finish(self);
}

static ze_result_t fill(FIXTURE_DATA(group0) * self, void *to, const char *pattern, size_t size)
{
	ze_result_t result;

	result = ZE(zeCommandListAppendMemoryFill)(self->list, to, pattern, strlen(pattern), size,
						   NULL, 0, NULL);
	return result ?: finish(self);
}

static uint8_t expected[SIZE], seen[SIZE];

TEST_F(group0, copies_and_byte_fills_work)
{
	start(_metadata, self, variant);
	fill_random(expected, SIZE, 1);
	memcpy(self->host, expected, SIZE);
	ASSERT_EQ(0, copy(self, self->vram, self->host, SIZE));

	ASSERT_EQ(0, fill(self, self->vram + SMALL + ODD, "x", SIZE / 2));
	memset(expected + SMALL + ODD, 'x', SIZE / 2);
	ASSERT_EQ(0, copy(self, self->vram + SIZE - SMALL, self->vram, SMALL));
	memcpy(expected + SIZE - SMALL, expected, SMALL);
	ASSERT_EQ(0, copy(self, seen, self->vram, SIZE));
	EXPECT_TRUE(same_bytes(expected, seen, SIZE));

	ASSERT_EQ(0, fill(self, self->host, "y", SIZE));
	memset(expected, 'y', SIZE);
	EXPECT_TRUE(same_bytes(expected, self->host, SIZE));
}

/* The next two say what the lab's message about compute kernels says. */
TEST_F(group0, wider_fill_is_refused)
{
	start(_metadata, self, variant);
	ASSERT_EQ(0, lab_expect_kernel_message("COMPUTE_WALKER"));
	EXPECT_NE(0, fill(self, self->vram, "xy", SIZE));
}

TEST_F(group0, larger_copy_within_vram_is_refused)
{
	start(_metadata, self, variant);
	ASSERT_EQ(0, lab_expect_kernel_message("COMPUTE_WALKER"));
	EXPECT_NE(0, copy(self, self->vram + SIZE / 2, self->vram, SMALL + 1));
}

TEST_F(group0, larger_copy_within_vram_works_with_node_ordinal)
{
	uint8_t *other;

	setenv("NodeOrdinal", "1", true);
	start(_metadata, self, variant);
	other = new_vram(_metadata, self, SIZE);
	fill_random(expected, SIZE, 2);
	ASSERT_EQ(0, copy(self, self->vram, expected, SIZE));
	ASSERT_EQ(0, copy(self, other, self->vram, SIZE));
	ASSERT_EQ(0, copy(self, seen, other, SIZE));
	EXPECT_TRUE(same_bytes(expected, seen, SIZE));
}

TEST_HARNESS_MAIN
