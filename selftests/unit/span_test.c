// SPDX-License-Identifier: GPL-2.0
#include <dlpack/dlpack.h>

#include "base/util.h"

#include "../lib/buffer.h"
#include "kselftest_harness.h"

#define DATA ((char *)0x7f0000000000)
#define MAX_DIMENSIONS 4
#define ROUNDS 20000

struct extent {
	int64_t lowest;
	int64_t highest;
	bool empty;
};

/* Visit every item, in whatever unit the strides have. */
static struct extent enumerate(int dimensions, const int64_t *shape, const int64_t *strides)
{
	struct extent extent = { INT64_MAX, INT64_MIN, true };
	int64_t count = 1;

	for (int i = 0; i < dimensions; i++)
		count *= shape[i];
	for (int64_t item = 0; item < count; item++) {
		int64_t at = strides ? 0 : item, rest = item;

		for (int i = 0; strides && i < dimensions; rest /= shape[i++])
			at += rest % shape[i] * strides[i];
		extent.lowest = at < extent.lowest ? at : extent.lowest;
		extent.highest = at > extent.highest ? at : extent.highest;
		extent.empty = false;
	}
	return extent;
}

static int random_view(uint64_t *state, int64_t *shape, int64_t *strides)
{
	for (int i = 0; i < MAX_DIMENSIONS; i++) {
		shape[i] = next_random(state) % 25 ? 1 + next_random(state) % 5 : 0;
		strides[i] = next_random(state) % 5 ? next_random(state) % 201 - 100 : 0;
	}
	return next_random(state) % (MAX_DIMENSIONS + 1);
}

static int64_t byte_of_bit(int64_t bit)
{
	return bit < 0 ? -((7 - bit) / 8) : bit / 8;
}

TEST(views_agree_with_enumeration)
{
	int64_t shape[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
	uint64_t state = 1;

	for (int i = 0; i < ROUNDS; i++) {
		int dimensions = random_view(&state, shape, strides);
		int64_t item = 1 + i % 33, unit = i % 7 ? 1 : item;
		const int64_t *given = i % 7 ? strides : NULL;
		struct extent extent = enumerate(dimensions, shape, given);
		struct peerprobe_span span;

		ASSERT_EQ(0, peerprobe_span_of_view(DATA, dimensions, shape, given, item, &span));
		ASSERT_EQ(extent.empty ? 0 : (extent.highest - extent.lowest) * unit + item,
			  span.length);
		ASSERT_EQ(DATA + (extent.empty ? 0 : extent.lowest * unit), span.pointer);
	}
}

TEST(tensors_agree_with_enumeration)
{
	static const uint8_t widths[] = { 1, 4, 6, 8, 16, 32, 64, 128 };
	int64_t shape[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
	uint64_t state = 2;

	for (int i = 0; i < ROUNDS; i++) {
		DLTensor tensor = { DATA,
				    { 14 },
				    random_view(&state, shape, strides),
				    { kDLFloat, widths[i % 8], 1 + i % 3 },
				    shape,
				    i % 7 ? strides : NULL,
				    next_random(&state) % 1000 };
		struct extent extent = enumerate(tensor.ndim, shape, tensor.strides);
		int64_t bits = tensor.dtype.bits * tensor.dtype.lanes, first = 0, last = -1;
		struct peerprobe_span span;

		if (!extent.empty) {
			first = byte_of_bit(extent.lowest * bits);
			last = byte_of_bit((extent.highest + 1) * bits - 1);
		}
		ASSERT_EQ(0, peerprobe_span_of_dltensor(&tensor, &span));
		ASSERT_EQ(DATA + tensor.byte_offset + first, span.pointer);
		ASSERT_EQ(last - first + 1, span.length);
	}
}

#define VIEW(data, item, strides, ...)                                                   \
	peerprobe_span_of_view((void *)(data), ARRAY_SIZE(((int64_t[]){ __VA_ARGS__ })), \
			       (int64_t[]){ __VA_ARGS__ }, strides, item, &span)

TEST(arithmetic_never_wraps)
{
	int64_t huge[] = { INT64_MAX, INT64_MAX, INT64_MAX }, down[] = { -4 }, none[] = { 0 };
	struct peerprobe_span span;

	EXPECT_EQ(-EOVERFLOW, VIEW(DATA, 1, NULL, 1LL << 32, 1LL << 32));
	EXPECT_EQ(-EOVERFLOW, VIEW(DATA, SIZE_MAX, NULL, INT64_MAX, INT64_MAX, INT64_MAX));
	EXPECT_EQ(-EOVERFLOW, VIEW(DATA, 1, huge, INT64_MAX, INT64_MAX, INT64_MAX));
	EXPECT_EQ(-EOVERFLOW, VIEW(7, 4, down, 3));
	EXPECT_EQ(-EOVERFLOW, VIEW(UINTPTR_MAX - 6, 4, NULL, 2));
	EXPECT_EQ(0, VIEW(UINTPTR_MAX - 7, 4, NULL, 2));
	EXPECT_EQ(0, VIEW(DATA, 1, huge, INT64_MAX, 0, INT64_MAX));
	EXPECT_EQ(0, span.length);
	EXPECT_EQ(0, VIEW(DATA, 2, none, INT64_MAX));
	EXPECT_EQ(2, span.length);
}

TEST(what_is_no_view_is_refused)
{
	DLTensor tensor = { DATA, { kDLCUDA }, 0, { kDLInt, 8, 1 } };
	struct peerprobe_span span;

	EXPECT_EQ(-EINVAL, VIEW(DATA, 1, NULL, 0, -1));
	EXPECT_EQ(-EINVAL, VIEW(DATA, 0, NULL, 1));
	EXPECT_EQ(-EINVAL, peerprobe_span_of_view(DATA, 1, NULL, NULL, 1, &span));
	EXPECT_EQ(-EINVAL, peerprobe_span_of_dltensor(NULL, &span));
	EXPECT_EQ(-EINVAL, peerprobe_span_of_dltensor(&tensor, &span));
	EXPECT_NE(NULL, strstr(peerprobe_error(), "oneAPI"));
	tensor.device.device_type = 14;
	tensor.byte_offset = UINT64_MAX;
	EXPECT_EQ(-EOVERFLOW, peerprobe_span_of_dltensor(&tensor, &span));
}

TEST_HARNESS_MAIN
